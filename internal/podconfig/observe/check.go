package observe

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// Check is a run of a file's check that some workloads need.
type Check struct {
	rollout.Check
	// Group is one of those that need it.
	Group *Group

	container string
	command   []string
}

// findChecks lists the checks of the files that pods are about to get.
func (n *Namespace) findChecks() error {
	var err error
	if n.CheckPods, err = n.View.CheckPods.List(n.View.Context(), n.View.Namespace); err != nil {
		return err
	}
	for _, g := range n.Groups {
		causes := n.checkCauses(g)
		if len(causes) == 0 {
			continue
		}
		for _, f := range g.Outcome.Files {
			if len(f.Check()) > 0 {
				n.addCheck(g, f, causes)
			}
		}
	}
	return nil
}

// checkCauses returns the configs whose change the group's checks would be for.
func (n *Namespace) checkCauses(g *Group) []rollout.Cause {
	if g.Replaced() || g.obstacle() != "" {
		return nil
	}
	if len(g.Pods) > 0 {
		return slices.DeleteFunc(n.causes(g), func(c rollout.Cause) bool { return c.Obstacle != "" || c.Halted() })
	}
	var causes []rollout.Cause
	for _, config := range g.Outcome.Configs {
		if c := n.config(config.Key); c.Latest().Outcome == nil {
			causes = append(causes, rollout.Cause{Config: c, Edit: true})
		}
	}
	return causes
}

// addCheck runs a file's check in the first container that the check's own config gives the file to.
func (n *Namespace) addCheck(g *Group, f *plan.File, causes []rollout.Cause) {
	container, image := g.Pod.MainContainer(f.Containers)
	name := inputs.CheckPrefix + digest(g.wanted(), f.Spec.Path, container, image)
	i := slices.IndexFunc(n.Checks, func(c *Check) bool { return c.Name == name })
	if i < 0 {
		check := &Check{Group: g, container: container, command: f.Check()}
		check.Namespace, check.Name, check.Path = n.View.Namespace, name, f.Spec.Path
		for _, l := range f.Layers {
			check.Layers = append(check.Layers, l.Config)
		}
		for _, pod := range n.CheckPods {
			if pod.Name == name {
				check.Started, check.ExitCode, check.Detail = pod.CreationTimestamp.Time, pod.ExitCode, pod.Detail
			}
		}
		i, n.Checks = len(n.Checks), append(n.Checks, check)
	}
	check := &n.Checks[i].Check
	for _, cause := range causes {
		if !slices.Contains(check.Causes, cause) {
			check.Causes = append(check.Causes, cause)
		}
	}
	if w := g.Workload; !slices.Contains(w.Checks, check) {
		w.Checks = append(w.Checks, check)
	}
}

// Pod returns the pod that runs the check, given one of its group as it would be admitted now.
// It keeps the container's image, user, variables and config files, and nothing that reaches further.
func (c *Check) Pod(admitted *corev1.Pod) *corev1.Pod {
	from := admitted.Spec
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   c.Namespace,
			Name:        c.Name,
			Labels:      map[string]string{v1alpha1.CheckLabel: "true", v1alpha1.IgnoreLabel: "true"},
			Annotations: map[string]string{inputs.DefaultContainerAnnotation: c.container},
		},
		Spec: corev1.PodSpec{
			RestartPolicy:                 corev1.RestartPolicyNever,
			TerminationGracePeriodSeconds: new(int64(0)),
			ServiceAccountName:            from.ServiceAccountName,
			AutomountServiceAccountToken:  from.AutomountServiceAccountToken,
			ImagePullSecrets:              from.ImagePullSecrets,
			SecurityContext:               from.SecurityContext,
			RuntimeClassName:              from.RuntimeClassName,
			EnableServiceLinks:            from.EnableServiceLinks,
			NodeSelector:                  from.NodeSelector,
			Tolerations:                   from.Tolerations,
			HostAliases:                   from.HostAliases,
			HostUsers:                     from.HostUsers,
			Resources:                     from.Resources,
			OS:                            from.OS,
		},
	}
	for _, container := range slices.Concat(from.InitContainers, from.Containers) {
		switch {
		case container.Name == c.container:
			pod.Spec.Containers = []corev1.Container{c.checker(&container)}
		case strings.HasPrefix(container.Name, plan.Prefix) && container.RestartPolicy == nil:
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, container)
		}
	}
	for _, volume := range from.Volumes {
		if mountsVolume(&pod.Spec, volume.Name) {
			pod.Spec.Volumes = append(pod.Spec.Volumes, harmless(volume))
		}
	}
	return pod
}

func (c *Check) checker(from *corev1.Container) corev1.Container {
	container := corev1.Container{
		Name: from.Name, Image: from.Image, ImagePullPolicy: from.ImagePullPolicy,
		Command: c.command, WorkingDir: from.WorkingDir, Env: from.Env, EnvFrom: from.EnvFrom,
		SecurityContext: from.SecurityContext,
		Resources: corev1.ResourceRequirements{
			Requests: withoutDevices(from.Resources.Requests),
			Limits:   withoutDevices(from.Resources.Limits),
		},
	}
	if s := container.SecurityContext; s != nil {
		s.Privileged = nil
		if s.Capabilities != nil {
			s.Capabilities.Add = slices.DeleteFunc(s.Capabilities.Add, func(c corev1.Capability) bool {
				return !slices.Contains(ordinaryCapabilities, c)
			})
		}
	}
	for _, mount := range from.VolumeMounts {
		mount.MountPropagation = nil
		container.VolumeMounts = append(container.VolumeMounts, mount)
	}
	return container
}

// ordinaryCapabilities are those that a program's own check may need, and that reach no further than its container.
var ordinaryCapabilities = []corev1.Capability{
	"CHOWN", "DAC_OVERRIDE", "FOWNER", "NET_BIND_SERVICE", "SETGID", "SETUID", "SYS_CHROOT",
}

func withoutDevices(resources corev1.ResourceList) corev1.ResourceList {
	kept := corev1.ResourceList{}
	ordinary := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
	for _, name := range ordinary {
		if amount, found := resources[name]; found {
			kept[name] = amount
		}
	}
	return kept
}

func mountsVolume(spec *corev1.PodSpec, name string) bool {
	return slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == name })
	})
}

// harmless puts an empty directory in the place of a claim, a host path or any other storage.
func harmless(volume corev1.Volume) corev1.Volume {
	if volume.Secret != nil || volume.ConfigMap != nil || volume.Projected != nil || volume.DownwardAPI != nil ||
		volume.Image != nil {
		return volume
	}
	emptyDir := ptr.Deref(volume.EmptyDir, corev1.EmptyDirVolumeSource{})
	return corev1.Volume{Name: volume.Name, VolumeSource: corev1.VolumeSource{EmptyDir: &emptyDir}}
}
