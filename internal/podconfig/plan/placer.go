package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
)

// stagingDir is where Inlay mounts the volumes that a container reads only through copies or links.
// It is at the root because /run and /var are often the host's.
const stagingDir = "/.inlay/"

var (
	memoryVolume = volume{Other: jsontext.Value(`{"emptyDir":{"medium":"Memory"}}`)}
	diskVolume   = volume{Other: jsontext.Value(`{"emptyDir":{}}`)}
)

// placer builds the init containers that run `inlay-agent place`, one for each owner.
// They copy files into memory, where a file can have an owner and be written.
type placer struct {
	plan *Plan
	// files names the volume that holds the copies, once there is one.
	files string
	// programs names the volume that holds programs from Inlay's image, once there is one.
	programs string
	tasks    []*task
}

// task is the work of one init container.
type task struct {
	owner owner
	// reader is the first container that the work is for.
	reader *target
	args   []string
	mounts []corev1.VolumeMount
}

// stage mounts a volume under stagingDir, and returns the path.
func (t *task) stage(volume string, readOnly bool) string {
	m := corev1.VolumeMount{Name: volume, MountPath: stagingDir + volume, ReadOnly: readOnly}
	if !slices.ContainsFunc(t.mounts, func(other corev1.VolumeMount) bool { return other.MountPath == m.MountPath }) {
		t.mounts = append(t.mounts, m)
	}
	return m.MountPath
}

func (pl *placer) taskFor(o owner, reader *target) *task {
	i := slices.IndexFunc(pl.tasks, func(t *task) bool { return t.owner == o })
	if i >= 0 {
		return pl.tasks[i]
	}
	t := &task{owner: o, reader: reader}
	pl.tasks = append(pl.tasks, t)
	return t
}

func (pl *placer) filesVolume() string {
	if pl.files == "" {
		pl.files = pl.plan.addVolume("files", memoryVolume)
	}
	return pl.files
}

// addRevisionVolume adds a volume from which an init container of any user can read the file's revision.
func (p *Plan) addRevisionVolume(f *File) string {
	return p.addVolume(f.Name(), volume{Secret: &keys{SecretName: f.Revision, DefaultMode: new(int32(0o444))}})
}

// copy has a file copied, and returns the mount of the copy.
func (pl *placer) copy(f *File) mount {
	t := pl.taskFor(f.access.owner, f.locations[0].target)
	dir := t.stage(pl.filesVolume(), false)
	name := pl.plan.addRevisionVolume(f)
	from := t.stage(name, true)
	t.args = append(t.args, fmt.Sprintf("--copy=%s/%s,%s/%s,%04o", from, ContentKey, dir, name, f.access.mode))
	return mount{Name: pl.files, MountPath: f.Spec.Path, SubPath: name, ReadOnly: !f.access.writable}
}

// link moves a directory's mount aside, and returns a mount to take its place that holds a link to
// each of its files. Those keep their modes and their updates, and copies can be mounted among them.
func (pl *placer) link(d *directory, original mount) mount {
	links := pl.plan.addVolume("links", memoryVolume)
	aside := original
	aside.MountPath = stagingDir + links + "-to"
	d.target.addMount(aside)

	t := pl.tasks[0]
	t.mounts = append(t.mounts,
		corev1.VolumeMount{Name: aside.Name, MountPath: aside.MountPath, SubPath: aside.SubPath, ReadOnly: true})
	dir := t.stage(links, false)
	t.args = append(t.args, "--link="+aside.MountPath+","+dir)
	for _, rest := range d.copied {
		// Kubernetes expands $(NAME) in arguments.
		t.args = append(t.args, "--omit="+dir+"/"+strings.ReplaceAll(rest, "$", "$$"))
	}
	// It is not read-only, because the runtime has to make the mount points in it.
	return mount{Name: links, MountPath: original.MountPath}
}

// install has a program of Inlay's image copied to the volume for programs.
func (pl *placer) install(program string, reader *target) {
	if len(pl.tasks) == 0 {
		pl.taskFor(pl.plan.runsAs(reader), reader)
	}
	t := pl.tasks[0]
	if pl.programs == "" {
		pl.programs = pl.plan.addVolume("bin", diskVolume)
	}
	dir := t.stage(pl.programs, false)
	t.args = append(t.args, fmt.Sprintf("--copy=/%s,%s/%s,0555", program, dir, program))
}

// addContainers adds the init containers. They go first, and may stay anywhere before the first reader.
func (pl *placer) addContainers() {
	p := pl.plan
	if len(pl.tasks) == 0 {
		return
	}
	firstReader := slices.IndexFunc(p.targets, func(t target) bool { return t.readsCopy })
	at := position{front: true, latest: p.initContainersBefore(&p.targets[firstReader])}
	for _, t := range pl.tasks {
		c := p.initContainerFor("place", t)
		c.Image, c.ImagePullPolicy = p.options.Image.Name, p.options.Image.PullPolicy
		c.Command = []string{"/" + agentProgram, "place"}
		t.owner.applyTo(c.SecurityContext)
		p.addInitContainer(&c, at)
	}
}
