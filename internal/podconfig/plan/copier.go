package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// stagingDir is where volumes are mounted that a container reads only through copies or links.
// It is at the root because /run and /var are often the host's.
const stagingDir = "/.inlay/"

// copier gathers the work for `inlay-agent place`. Secret volumes have no owner and cannot be
// written, so an init container that runs as the wanted user copies such files into memory.
type copier struct {
	// files is the volume that holds the copies.
	files string
	tasks []*task
}

// task is the work of one init container.
type task struct {
	owner  owner
	args   []string
	mounts []corev1.VolumeMount
}

var memory = volume{Other: jsontext.Value(`{"emptyDir":{"medium":"Memory"}}`)}

func (c *copier) copy(p *Plan, f *File) mount {
	if c.files == "" {
		c.files = p.addVolume("files", memory)
	}
	i := slices.IndexFunc(c.tasks, func(t *task) bool { return t.owner == f.access.owner })
	if i < 0 {
		i = len(c.tasks)
		c.tasks = append(c.tasks, &task{owner: f.access.owner, mounts: []corev1.VolumeMount{{Name: c.files, MountPath: stagingDir + c.files}}})
	}
	t := c.tasks[i]
	source := p.addVolume(f.Name(), volume{Secret: &keys{SecretName: f.Revision, DefaultMode: new(int32(0o444))}})
	t.mounts = append(t.mounts, corev1.VolumeMount{Name: source, MountPath: stagingDir + source, ReadOnly: true})
	t.args = append(t.args, fmt.Sprintf("--copy=%s/%s,%s/%s,%04o", stagingDir+source, ContentKey, stagingDir+c.files, source, f.access.mode))
	return mount{Name: c.files, MountPath: f.Spec.Path, SubPath: source, ReadOnly: !f.access.writable}
}

// link moves a directory's mount aside, and returns a mount to take its place that holds a link to
// each of its files. Those keep their modes and their updates, and copies can be mounted among them.
func (c *copier) link(p *Plan, d *directory, original mount) mount {
	links := p.addVolume("links", memory)
	aside := original
	aside.MountPath = stagingDir + links + "-to"
	d.target.mount(aside)

	t := c.tasks[0]
	t.mounts = append(t.mounts,
		corev1.VolumeMount{Name: aside.Name, MountPath: aside.MountPath, SubPath: aside.SubPath, ReadOnly: true},
		corev1.VolumeMount{Name: links, MountPath: stagingDir + links})
	t.args = append(t.args, "--link="+aside.MountPath+","+stagingDir+links)
	for _, rest := range d.copied {
		// Kubernetes expands $(NAME) in arguments.
		t.args = append(t.args, "--omit="+stagingDir+links+"/"+strings.ReplaceAll(rest, "$", "$$"))
	}
	// It is not read-only, because the runtime has to make the mount points in it.
	return mount{Name: links, MountPath: original.MountPath}
}

func (c *copier) addContainers(p *Plan) {
	for _, t := range c.tasks {
		container := t.container(freeName("place", p.hasContainer), p.options)
		p.first = append(p.first, entry{container.Name, encodeAPI(&container)})
	}
}

// Requests equal limits, so that a Guaranteed pod stays one.
var placeResources = corev1.ResourceList{
	corev1.ResourceCPU:    resource.MustParse("100m"),
	corev1.ResourceMemory: resource.MustParse("32Mi"),
}

func (t *task) container(name string, options *Options) corev1.Container {
	security := &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		ReadOnlyRootFilesystem:   new(true),
		RunAsNonRoot:             new(t.owner.uid != 0),
		SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	if t.owner.uid >= 0 {
		security.RunAsUser = &t.owner.uid
	}
	if t.owner.gid >= 0 {
		security.RunAsGroup = &t.owner.gid
	}
	return corev1.Container{
		Name:                     name,
		Image:                    options.Image.Name,
		ImagePullPolicy:          options.Image.PullPolicy,
		Command:                  []string{"/inlay-agent", "place"},
		Args:                     t.args,
		Resources:                corev1.ResourceRequirements{Requests: placeResources, Limits: placeResources},
		SecurityContext:          security,
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		VolumeMounts:             t.mounts,
	}
}
