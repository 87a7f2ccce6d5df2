package plan

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// Sidecar is a container that a config of another product adds to pods. A pod can have one.
// Inlay never restarts such a pod, because that product decides when it may stop.
type Sidecar interface {
	// Addition returns what a pod gains. The pod is given as it is before any injection.
	Addition(pod *corev1.Pod, image Image) (*Addition, error)
	// RunsIn reports whether a pod has the sidecar, or has been given an ephemeral container in its place.
	RunsIn(pod *corev1.Pod) bool
}

// Addition is what a pod gains from a Sidecar.
type Addition struct {
	// Container is a native sidecar. It goes last among the init containers.
	// Its resources are the most that it wants, and are fitted to the pod.
	Container corev1.Container
	Volumes   []corev1.Volume
	// Target names the container that gets Mounts.
	Target string
	// Mounts each replace any mount at the same path.
	Mounts   []corev1.VolumeMount
	Warnings []string
	// Identity changes only when a running pod would have to restart to follow the config.
	// The other fields also hold what matters only while a pod starts.
	Identity string
}

// CompileSidecar prepares a config that only adds a sidecar. faults are what is wrong with its spec.
func CompileSidecar(
	key podconfig.Key, meta *metav1.ObjectMeta, selector *metav1.LabelSelector, sidecar Sidecar, faults field.ErrorList,
) *Config {
	c := &Config{Key: key, Meta: meta, Spec: new(v1alpha1.PodConfigSpec), Sidecar: sidecar}
	c.compileSelector(selector)
	c.refuseFields(faults)
	return c
}

func (p *Plan) planSidecar() {
	if p.SidecarConfig == nil {
		return
	}
	key := p.SidecarConfig.Key
	p.Findings.Add(p.SidecarConfig.Findings...)
	if p.SidecarConfig.Findings.Refused() {
		return
	}
	addition, err := p.SidecarConfig.Sidecar.Addition(p.typedPod(), p.options.Image)
	if err != nil {
		p.Findings.Refuse(key, "spec", err.Error())
		return
	}
	for _, warning := range addition.Warnings {
		p.Findings.Warn(key, "spec", warning)
	}

	clash := func(what, name string) {
		p.Findings.Refuse(key, "spec", fmt.Sprintf("the pod has a %s of its own named %q; rename it", what, name))
	}
	for _, v := range addition.Volumes {
		if p.volume(v.Name) != nil {
			clash("volume", v.Name)
		}
		p.volumes = append(p.volumes, decode[volume](encodeAPI(&v)))
	}
	if p.hasContainer(addition.Container.Name) {
		clash("container", addition.Container.Name)
	}
	t := &p.targets[slices.IndexFunc(p.targets, func(t target) bool { return t.name == addition.Target })]
	for _, m := range addition.Mounts {
		t.addVisibleMount(decode[mount](encodeAPI(&m)))
	}
	addition.Container.Resources = p.sidecarResources(addition.Container.Resources, t)
	p.sidecar, p.sidecarHash = addition, addition.Identity
}

// addSidecar adds the sidecar's container. It goes last, and may stay wherever it is.
func (p *Plan) addSidecar() {
	if p.sidecar != nil {
		p.addInitContainer(&p.sidecar.Container, position{latest: len(p.targets)})
	}
}

// typedPod returns the fields of the pod that a Sidecar may read, with the mounts planned so far.
func (p *Plan) typedPod() *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Volumes:               decode[[]corev1.Volume](encode(&p.volumes)),
		SecurityContext:       decode[*corev1.PodSecurityContext](p.pod.Spec.SecurityContext),
		ShareProcessNamespace: &p.pod.Spec.ShareProcesses,
	}}
	for _, t := range p.targets {
		known := container{Name: t.name, Mounts: t.mounts, SecurityContext: t.spec.SecurityContext}
		c := decode[corev1.Container](encode(&known))
		if t.init {
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, c)
		} else {
			pod.Spec.Containers = append(pod.Spec.Containers, c)
		}
	}
	return pod
}
