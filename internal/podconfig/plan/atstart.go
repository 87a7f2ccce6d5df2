package plan

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// renderProgram is the program in Inlay's image that renders files at start. It is static, so it runs in any image.
const renderProgram = "inlay-render"

// startRenderer builds the init containers that render files when the pod starts. Each has the image and
// the mounts of one reader and runs just before it, so it finds the file that the reader would have found.
type startRenderer struct {
	plan   *Plan
	placer *placer
	tasks  []*task
}

// render has a file rendered for each of its containers, and mounts the result there.
func (r *startRenderer) render(f *File) {
	files := r.placer.filesVolume()
	revision := r.plan.addRevisionVolume(f)
	for _, loc := range f.locations {
		t := r.taskFor(f, loc.target)
		name := revision + "." + loc.target.name
		from, dir := t.stage(revision, true), t.stage(files, false)
		t.args = append(t.args,
			fmt.Sprintf("--file=%s/%s,%s/%s,%s", from, ContentKey, dir, name, f.access.modeAtStart()))
		loc.target.addMount(mount{Name: files, MountPath: f.Spec.Path, SubPath: name, ReadOnly: !f.access.writable})
		loc.target.readsCopy = true
	}
}

// modeAtStart is the mode as renderProgram takes it. A leading + means the base's mode with these bits added.
func (a access) modeAtStart() string {
	switch {
	case a.explicitMode:
		return fmt.Sprintf("%04o", a.mode)
	case a.writable:
		return "+0600"
	}
	return "+0400"
}

func (r *startRenderer) taskFor(f *File, reader *target) *task {
	o := owner{unsetID, unsetID}
	if f.Spec.Owner != nil {
		o = f.access.owner
	}
	i := slices.IndexFunc(r.tasks, func(t *task) bool { return t.owner == o && t.reader == reader })
	if i >= 0 {
		return r.tasks[i]
	}
	t := &task{owner: o, reader: reader, mounts: mountsToShare(reader)}
	r.tasks = append(r.tasks, t)
	return t
}

// mountsToShare returns a reader's mounts. The base may be on any of them, because its path may lead through links.
func mountsToShare(reader *target) []corev1.VolumeMount {
	var shared []corev1.VolumeMount
	for _, m := range reader.mounts {
		// The token's volume has another name in each pod, and an expression would need the reader's variables.
		if strings.HasPrefix(m.Name, "kube-api-access-") || m.SubPathExpr != "" {
			continue
		}
		shared = append(shared,
			corev1.VolumeMount{Name: m.Name, MountPath: m.MountPath, SubPath: m.SubPath, ReadOnly: m.ReadOnly})
	}
	return shared
}

// addContainers adds the init containers. programs names the volume that holds renderProgram.
func (r *startRenderer) addContainers(programs string) {
	for _, t := range r.tasks {
		dir := t.stage(programs, true)
		c := r.plan.initContainerFor("render-"+t.reader.name, t)
		c.Image, c.ImagePullPolicy = t.reader.spec.Image, t.reader.spec.ImagePullPolicy
		c.Command = []string{dir + "/" + renderProgram}
		c.SecurityContext.Capabilities = fileCapabilities(t.reader.securityContext().Capabilities)
		if t.owner.uid == unsetID {
			c.Args = append(c.Args, "--keep-owner")
		} else {
			t.owner.applyTo(c.SecurityContext)
		}
		before := r.plan.initContainersBefore(t.reader)
		r.plan.addInitContainer(&c, position{earliest: before, latest: before})
	}
}

// fileCapabilities returns a reader's capabilities, without those that it adds for other ends than files.
// A program that starts as root and then changes user needs them to have its file read, and its owner kept.
func fileCapabilities(reader *corev1.Capabilities) *corev1.Capabilities {
	if reader == nil {
		return nil
	}
	add := slices.DeleteFunc(slices.Clone(reader.Add), func(c corev1.Capability) bool {
		name := strings.TrimPrefix(string(c), "CAP_")
		return !slices.Contains([]string{"CHOWN", "DAC_OVERRIDE", "DAC_READ_SEARCH", "FOWNER"}, name)
	})
	return &corev1.Capabilities{Add: add, Drop: reader.Drop}
}
