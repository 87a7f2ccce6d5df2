package sidecar

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Compile prepares a ZuulTenantConfig for the planner. The config must not be changed afterwards.
func Compile(z *v1alpha1.ZuulTenantConfig) *plan.Config {
	key := podconfig.Key{Kind: v1alpha1.ZuulTenantConfigKind, Name: z.Name}
	c := plan.CompileSidecar(key, &z.ObjectMeta, &z.Spec.Selector, agent{z}, Validate(z))
	c.Conditions = z.Status.Conditions
	return c
}

// agent implements plan.Sidecar.
type agent struct {
	config *v1alpha1.ZuulTenantConfig
}

func (a agent) Addition(pod *corev1.Pod, image plan.Image) (*plan.Addition, error) {
	return For(a.config, pod, image)
}

func (a agent) RunsIn(pod *corev1.Pod) bool {
	return Agent(a.config, pod) != ""
}
