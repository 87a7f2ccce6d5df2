package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// initContainer is an init container that the plan adds.
type initContainer struct {
	entry    entry
	position position
}

// position is where an added init container may be, counted in the pod's own init containers before it.
type position struct {
	earliest, latest int
	// front puts a new container at the start of the list. Otherwise it goes as late as it may.
	front bool
}

func (p *Plan) addInitContainer(c *corev1.Container, at position) {
	p.initContainers = append(p.initContainers, initContainer{entry{c.Name, encodeAPI(c)}, at})
}

// initContainersBefore counts the pod's own init containers that start before the target.
func (p *Plan) initContainersBefore(t *target) int {
	for i := range p.targets {
		if &p.targets[i] == t || !p.targets[i].init {
			return i
		}
	}
	return len(p.targets)
}

func (p *Plan) hasContainer(name string) bool {
	return slices.ContainsFunc(p.targets, func(t target) bool { return t.name == name }) ||
		slices.ContainsFunc(p.initContainers, func(c initContainer) bool { return c.entry.key == name })
}

// initContainerFor returns a container for a task, without its image and command. It has no privilege, and it
// has its reader's user and security profiles, so that a policy which admits the reader admits it too.
func (p *Plan) initContainerFor(name string, t *task) corev1.Container {
	reader := t.reader.securityContext()
	return corev1.Container{
		Name:      freeName(name, p.hasContainer),
		Args:      t.args,
		Resources: p.initResources(),
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			ReadOnlyRootFilesystem:   new(true),
			RunAsUser:                reader.RunAsUser,
			RunAsGroup:               reader.RunAsGroup,
			RunAsNonRoot:             reader.RunAsNonRoot,
			SeccompProfile:           reader.SeccompProfile,
			SELinuxOptions:           reader.SELinuxOptions,
		},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		VolumeMounts:             t.mounts,
	}
}

// NeedsInitContainer reports whether the file brings Inlay's image into the pod.
func (f *File) NeedsInitContainer() bool { return f.AtStart || f.access.copied || f.Reloads() }

// MayNeedInitContainer reports whether one of the config's files would do so in some pod.
func (c *Config) MayNeedInitContainer(file string) bool {
	return slices.ContainsFunc(c.layers, func(l *Layer) bool {
		copied := l.spec.Owner != nil || !ptr.Deref(l.spec.ReadOnly, true)
		return l.File == file && (copied || !l.namesBase() || l.spec.Reload != nil)
	})
}

// refuseOnWindows refuses all that would add a container to a Windows pod, because Inlay's image is for Linux.
func (p *Plan) refuseOnWindows() {
	addsContainer := p.SidecarConfig != nil || slices.ContainsFunc(p.Files, (*File).NeedsInitContainer)
	if !addsContainer || !p.pod.onWindows() {
		return
	}
	refuse := func(config podconfig.Key, field, cause, remedy string) {
		p.Findings.Refuse(config, field, cause+" needs a Linux container, and this is a Windows pod; "+remedy)
	}
	if p.SidecarConfig != nil {
		refuse(p.SidecarConfig.Key, "selector", "the sidecar", "narrow the selector")
	}
	for _, f := range p.Files {
		l := f.top()
		if f.access.copied {
			refuse(l.Config, "files."+l.File, "an owned or writable file",
				"remove owner and readOnly, or narrow the selector")
		}
		if f.AtStart {
			refuse(l.Config, l.field("base"), "reading the container's own "+f.Spec.Path,
				"set base to a secretKeyRef, a configMapKeyRef or {empty: true}")
		}
	}
}

// onWindows reports whether the pod's spec confines it to Windows nodes.
func (p *Pod) onWindows() bool {
	const windows = string(corev1.Windows)
	nodeSelector := decode[map[string]string](p.Spec.NodeSelector)
	if p.Spec.OS.Name == windows || nodeSelector[corev1.LabelOSStable] == windows {
		return true
	}
	if p.Spec.Affinity == nil {
		return false
	}
	required := decode[corev1.NodeAffinity](p.Spec.Affinity.Node).RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil {
		return false
	}
	onlyWindows := func(r corev1.NodeSelectorRequirement) bool {
		return r.Key == corev1.LabelOSStable && r.Operator == corev1.NodeSelectorOpIn &&
			slices.Equal(r.Values, []string{windows})
	}
	for _, term := range required.NodeSelectorTerms {
		if !slices.ContainsFunc(term.MatchExpressions, onlyWindows) {
			return false
		}
	}
	return len(required.NodeSelectorTerms) > 0
}
