package sidecar

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Name is the sidecar's name, and the start of an ephemeral agent's.
const Name = "inlay-agent"

// For returns what pod, as it is before any injection, gains from cfg.
func For(cfg *v1alpha1.ZuulTenantConfig, pod *corev1.Pod, image plan.Image) (*plan.Addition, error) {
	spec := cfg.Spec.WithDefaults()
	l, err := locate(spec, pod)
	if err != nil {
		return nil, err
	}
	specJSON, err := json.Marshal(spec)
	if err != nil {
		return nil, fmt.Errorf("spec: %w", err)
	}

	ready := agentapi.Request{Command: agentapi.Ready}
	a := &plan.Addition{Target: l.scheduler.Name, Container: corev1.Container{
		Name:            Name,
		Image:           image.Name,
		ImagePullPolicy: image.PullPolicy,
		RestartPolicy:   new(corev1.ContainerRestartPolicyAlways),
		Env:             []corev1.EnvVar{{Name: agentapi.SpecEnv, Value: Literal(string(specJSON))}},
		SecurityContext: securityContext(l.scheduler),
		// The limits are for generating a first file. The planner lowers these to fit the pod.
		Resources: corev1.ResourceRequirements{
			Requests: resources("100m", "128Mi"),
			Limits:   resources("500m", "1Gi"),
		},
		StartupProbe: &corev1.Probe{
			ProbeHandler:     corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: ready.Argv()}},
			PeriodSeconds:    1,
			TimeoutSeconds:   5,
			FailureThreshold: 24 * 60 * 60,
		},
	}}

	serve := agentapi.Request{Command: agentapi.Serve, Path: spec.Path}
	if l.writable {
		a.Container.VolumeMounts = []corev1.VolumeMount{shared(l.file)}
	} else {
		// A pod does not say which keys a Secret has, so the volume stays within reach
		// and the agent links to whatever else it holds.
		serve.Mirror = l.file.MountPath
		a.Volumes = []corev1.Volume{{Name: "inlay-tenants", VolumeSource: emptyDir()}}
		dir := corev1.VolumeMount{Name: "inlay-tenants", MountPath: l.file.MountPath}
		original := corev1.VolumeMount{
			Name: l.file.Name, MountPath: agentapi.OriginalDir, SubPath: l.file.SubPath, ReadOnly: true,
		}
		a.Container.VolumeMounts = []corev1.VolumeMount{dir, original}
		a.Mounts = []corev1.VolumeMount{dir, original}
	}
	if l.socket != nil {
		a.Container.VolumeMounts = append(a.Container.VolumeMounts, shared(*l.socket))
	}
	for _, arg := range serve.Argv() {
		a.Container.Command = append(a.Container.Command, Literal(arg))
	}
	a.Identity = a.Target + ":" + spec.Path

	mountInAgent(a, "inlay-state", agentapi.StateDir, emptyDir())
	mountInAgent(a, "inlay-record", agentapi.RecordDir, optionalSecret(agentapi.RecordName(cfg.Name)))
	if ref := spec.Git.SecretRef; ref != nil {
		if share := pod.Spec.ShareProcessNamespace; share != nil && *share {
			a.Warnings = append(a.Warnings, "the pod shares its process namespace, "+
				"which would let the scheduler read the git credentials, so the agent does not get them; "+
				"a scheduler with no tenant file waits for config-update to deliver one")
		} else {
			mountInAgent(a, "inlay-git", agentapi.CredentialsDir, optionalSecret(ref.Name))
		}
	}
	podSetsUser := pod.Spec.SecurityContext != nil && pod.Spec.SecurityContext.RunAsUser != nil
	if l.writable && a.Container.SecurityContext.RunAsUser == nil && !podSetsUser {
		a.Warnings = append(a.Warnings, fmt.Sprintf("container %q sets no runAsUser, "+
			"so the agent cannot run as the same user and may be unable to write %s; set securityContext.runAsUser",
			a.Target, spec.Path))
	}
	return a, nil
}

// ErrRestartNeeded means that only a new pod can hold the agent.
var ErrRestartNeeded = errors.New(
	"one restart is needed: delete the pod, and its replacement gets the agent as a sidecar")

// Ephemeral returns an agent for a running pod that has none. A running pod cannot gain volumes,
// so the file must already be on a writable one.
func Ephemeral(cfg *v1alpha1.ZuulTenantConfig, pod *corev1.Pod, image plan.Image) (*corev1.EphemeralContainer, error) {
	l, err := locate(cfg.Spec.WithDefaults(), pod)
	switch {
	case err != nil:
		return nil, err
	case !l.writable:
		return nil, fmt.Errorf("%s is not a writable volume, so %w", l.file.MountPath, ErrRestartNeeded)
	case l.file.SubPath != "":
		return nil, fmt.Errorf("%s is a subPath mount, which an ephemeral container cannot share, so %w",
			l.file.MountPath, ErrRestartNeeded)
	}
	mounts := []corev1.VolumeMount{shared(l.file)}
	if l.socket != nil && l.socket.SubPath == "" {
		mounts = append(mounts, shared(*l.socket))
	}
	return &corev1.EphemeralContainer{EphemeralContainerCommon: corev1.EphemeralContainerCommon{
		// An ephemeral container is never restarted or removed, so each needs a new name.
		Name:            fmt.Sprintf("%s-%d", Name, len(pod.Spec.EphemeralContainers)+1),
		Image:           image.Name,
		ImagePullPolicy: image.PullPolicy,
		Command:         agentapi.Request{Command: agentapi.Idle}.Argv(),
		VolumeMounts:    mounts,
		SecurityContext: securityContext(l.scheduler),
	}}, nil
}

// Agent returns the name of the container in pod that can act for cfg, or "" if there is none.
// It passes over an agent that has ended for good, or that was made for a file on another volume.
// Of those that have not started it takes the newest.
func Agent(cfg *v1alpha1.ZuulTenantConfig, pod *corev1.Pod) string {
	l, err := locate(cfg.Spec.WithDefaults(), pod)
	if err != nil || !l.writable {
		return ""
	}
	sharesFile := func(mounts []corev1.VolumeMount) bool {
		return slices.ContainsFunc(mounts, func(m corev1.VolumeMount) bool {
			return m.Name == l.file.Name && m.MountPath == l.file.MountPath
		})
	}
	for _, c := range pod.Spec.InitContainers {
		if c.Name == Name && sharesFile(c.VolumeMounts) {
			return c.Name
		}
	}
	starting := ""
	for _, c := range pod.Spec.EphemeralContainers {
		if !strings.HasPrefix(c.Name, Name+"-") || !sharesFile(c.VolumeMounts) {
			continue
		}
		state := Status(pod, c.Name).State
		if state.Running != nil {
			return c.Name
		}
		if state.Terminated == nil {
			starting = c.Name
		}
	}
	return starting
}

// Status returns the status of a container of any kind, which is empty if the kubelet has given none.
func Status(pod *corev1.Pod, container string) corev1.ContainerStatus {
	all := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses,
		pod.Status.EphemeralContainerStatuses)
	for _, s := range all {
		if s.Name == container {
			return s
		}
	}
	return corev1.ContainerStatus{}
}

// mountInAgent adds a volume that only the agent sees.
func mountInAgent(a *plan.Addition, name, path string, source corev1.VolumeSource) {
	a.Volumes = append(a.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	mount := corev1.VolumeMount{Name: name, MountPath: path, ReadOnly: source.Secret != nil}
	a.Container.VolumeMounts = append(a.Container.VolumeMounts, mount)
}

func emptyDir() corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
}

func resources(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory),
	}
}

// optionalSecret is a Secret whose absence does not keep a scheduler from starting.
func optionalSecret(name string) corev1.VolumeSource {
	return corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name, Optional: new(true)}}
}

// shared is the agent's writable view of one of the scheduler's mounts.
func shared(m corev1.VolumeMount) corev1.VolumeMount {
	return corev1.VolumeMount{Name: m.Name, MountPath: m.MountPath, SubPath: m.SubPath}
}

// securityContext gives the agent the scheduler's identity and none of its privileges,
// so any Pod Security level that admits the scheduler admits the agent.
func securityContext(scheduler *corev1.Container) *corev1.SecurityContext {
	sc := &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	if s := scheduler.SecurityContext.DeepCopy(); s != nil {
		sc.RunAsUser, sc.RunAsGroup, sc.RunAsNonRoot = s.RunAsUser, s.RunAsGroup, s.RunAsNonRoot
		sc.SELinuxOptions, sc.SeccompProfile = s.SELinuxOptions, s.SeccompProfile
	}
	return sc
}

// Literal keeps the kubelet from expanding $(NAME) in a command or a variable.
func Literal(s string) string { return strings.ReplaceAll(s, "$", "$$") }
