package controllers

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

const zuulTenantConfig = `---
apiVersion: inlay.dev/v1alpha1
kind: ZuulTenantConfig
metadata: {name: zuul}
spec: {selector: {matchLabels: {app: scheduler}}, git: {url: "https://localhost/config"}}
`

// scheduler returns a StatefulSet that zuulTenantConfig selects.
func (s space) scheduler() string {
	return strings.NewReplacer(
		"name: main, image: app,", "name: zuul-scheduler, image: app, resources: {limits: {memory: 1Gi}},",
		"/etc/app.conf, subPath: app.conf", "/var/lib/zuul",
		"secret: {secretName: etc}", "emptyDir: {}",
		"      containers:", "      securityContext: {runAsUser: 1001}\n      containers:",
	).Replace(s.workload("StatefulSet", "scheduler", ""))
}

func TestZuulTenantConfigIsNotReadyWithoutAScheduler(t *testing.T) {
	s := newSpace(t)
	s.Put(zuulTenantConfig)
	var z v1alpha1.ZuulTenantConfig
	s.Must(s.Get("zuul", &z))
	z.Status.LastRun = &v1alpha1.UpdateRun{Outcome: v1alpha1.OutcomeApplied, Time: metav1.Now()}
	z.Status.Conditions = []metav1.Condition{
		{Type: v1alpha1.ReadyCondition, Status: metav1.ConditionTrue, Reason: "Applied", LastTransitionTime: metav1.Now()},
	}
	s.Must(s.Client.Status().Update(t.Context(), &z))
	await := func(want string) {
		kube.Eventually(t, func() error {
			s.Must(s.Get("zuul", &z))
			if got := fmt.Sprint(z.Status.Conditions[0].Status, " ", z.Status.Conditions[0].Reason); got != want {
				return fmt.Errorf("Ready is %s, want %s", got, want)
			}
			return nil
		})
	}
	await("False NoScheduler")
	s.Put(s.scheduler())
	await("True Applied")
	s.Delete("scheduler", new(appsv1.StatefulSet))
	await("False NoScheduler")
}
