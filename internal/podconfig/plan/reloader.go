package plan

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
)

// agentProgram is the program in Inlay's image that copies and reloads files. It is static, so it runs in any image.
const agentProgram = "inlay-agent"

// reloaderResources are the most that the sidecar asks for. It needs less, but LimitRanges often set such minimums.
var reloaderResources = corev1.ResourceRequirements{
	Requests: corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("64Mi"),
	},
	Limits: corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("64Mi"),
	},
}

// recordItems has the kubelet write the pod's record into a volume.
var recordItems = jsontext.Value(fmt.Sprintf(
	`[{"path":%q,"fieldRef":{"apiVersion":"v1","fieldPath":"metadata.annotations['%s']"}}]`,
	reload.RecordName, v1alpha1.RevisionsAnnotation))

// reloader builds the sidecar that keeps reloadable files in memory, where the containers mount them.
type reloader struct {
	plan *Plan
	task task
	spec reload.Spec
	// output names the volume in memory, once there is one.
	output  string
	sources []projection
}

// add gives the sidecar a file, and returns its index in the spec.
func (r *reloader) add(f *File) int {
	if r.output == "" {
		r.output = r.plan.addVolume("reloaded", memoryVolume)
		r.task.reader = r.plan.reloadReader()
		r.spec.Output = r.task.stage(r.output, false)
		r.sources = []projection{{DownwardAPI: &fieldItems{recordItems}}}
	}
	r.sources = appendSources(r.sources, []projection{revisionSource(f, item{Path: f.Revision}), f.liveSource()})

	how := f.Spec.Reload
	file := reload.File{
		Path: f.Spec.Path, Container: f.Containers[0], Mode: fs.FileMode(f.access.mode | 0o400), Signal: string(how.Signal),
	}
	if how.HTTPPost != nil {
		file.Post = fmt.Sprintf("http://127.0.0.1:%d%s", how.HTTPPost.Port, how.HTTPPost.Path)
	}
	for _, loc := range f.locations {
		t := loc.target
		t.readsCopy, t.readsReloaded = true, true
		if how.Signal != "" && !t.init {
			marker := "container-" + t.name
			t.addMount(mount{Name: r.output, MountPath: reload.MarkerPath, SubPath: marker, ReadOnly: true})
			file.Markers = append(file.Markers, marker)
			r.plan.sharesProcesses = true
		}
	}
	r.spec.Files = append(r.spec.Files, file)
	return len(r.spec.Files) - 1
}

// mountFile returns a mount of one of the spec's files by itself.
func (r *reloader) mountFile(index int) mount {
	file := &r.spec.Files[index]
	file.Output = "file-" + strconv.Itoa(index)
	return mount{Name: r.output, MountPath: file.Path, SubPath: file.Output, ReadOnly: true}
}

// copyDirectory returns a mount to take the place of a directory's, of a copy that has the reloadable files in it.
func (r *reloader) copyDirectory(d *directory, original mount) mount {
	output := "directory-" + strconv.Itoa(len(r.spec.Directories))
	r.spec.Directories = append(r.spec.Directories, reload.Directory{
		Source: r.task.stage(original.Name, true), SubPath: original.SubPath, Output: output, Files: d.reloaded,
	})
	// The runtime has to make the mount point of any mount inside it.
	hasInnerMount := slices.ContainsFunc(d.target.mounts, func(m mount) bool {
		rest, isBelow := below(m.path(), original.path())
		return isBelow && rest != ""
	})
	return mount{Name: r.output, MountPath: original.MountPath, SubPath: output, ReadOnly: !hasInnerMount}
}

// addContainer adds the sidecar, just before the first container that reads from it. It runs in its reader's image,
// because only the image may know the reader's user. programs names the volume that holds agentProgram.
func (r *reloader) addContainer(programs string) {
	if r.output == "" {
		return
	}
	p, reader := r.plan, r.task.reader
	source := p.addVolume("reload", volume{Projected: &projected{Sources: r.sources, DefaultMode: new(int32(0o444))}})
	r.spec.Source = r.task.stage(source, true)
	program := r.task.stage(programs, true) + "/" + agentProgram

	c := p.initContainerFor("reload", &r.task)
	c.Image, c.ImagePullPolicy = reader.spec.Image, reader.spec.ImagePullPolicy
	c.Command = []string{program, "reload"}
	// Kubernetes expands $(NAME) in a variable.
	c.Env = []corev1.EnvVar{{Name: reload.SpecEnv, Value: strings.ReplaceAll(string(encodeAPI(&r.spec)), "$", "$$")}}
	c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	// Its log may hold a program's answer, and so a secret.
	c.TerminationMessagePolicy = corev1.TerminationMessageReadFile
	c.Resources = p.sidecarResources(reloaderResources, reader)
	c.StartupProbe = &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{program, "reload", "started"}}},
		PeriodSeconds: 1, TimeoutSeconds: 5, FailureThreshold: 600,
	}
	if p.sharesProcesses {
		allowSignals(c.SecurityContext, reader.securityContext())
	}
	first := slices.IndexFunc(p.targets, func(t target) bool { return t.readsReloaded })
	before := p.initContainersBefore(&p.targets[first])
	p.addInitContainer(&c, position{earliest: before, latest: before})
}

// allowSignals lets the sidecar signal whatever its reader could, such as a program that started as root
// and then changed its user.
func allowSignals(sidecar *corev1.SecurityContext, reader corev1.SecurityContext) {
	own := ptr.Deref(reader.Capabilities, corev1.Capabilities{})
	dropsKill := slices.Contains(own.Drop, "ALL") || slices.Contains(own.Drop, "KILL")
	if !dropsKill || slices.Contains(own.Add, "KILL") {
		sidecar.Capabilities.Add = []corev1.Capability{"KILL"}
	}
	// AppArmor's default profile sends signals only to processes that have the same one.
	sidecar.AppArmorProfile = reader.AppArmorProfile
	if ptr.Deref(reader.Privileged, false) {
		sidecar.AppArmorProfile = &corev1.AppArmorProfile{Type: corev1.AppArmorProfileTypeUnconfined}
	}
}
