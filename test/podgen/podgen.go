package podgen

import (
	"fmt"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// Name is the name of the one Secret and the one ConfigMap that pods mount.
const Name = "etc"

// Data is what both hold.
var Data = map[string]string{"a.conf": "[DEFAULT]\nfrom = a\n", "b.conf": "[DEFAULT]\nfrom = b\n"}

var (
	files = []string{
		"/etc/app/a.conf",
		"/etc/app/b.conf",
		"/etc/app/new.conf",
		"/etc/app/conf.d/a.conf",
		"/opt/c~ $(x).conf",
	}
	containers = []string{"init0", "init1", "main0", "main1", "main2"}
	variables  = []string{"A", "B", "C"}
)

// Generator is a seeded source of pods and configs.
type Generator struct{ *rand.Rand }

// New returns the generator for a seed.
func New(seed int) Generator { return Generator{rand.New(rand.NewPCG(uint64(seed), 1))} }

func (g Generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func some[T any](g Generator, from []T) []T {
	return slices.DeleteFunc(slices.Clone(from), func(T) bool { return !g.oneIn(3) })
}

// Pod returns a valid pod with the given labels and no name.
func (g Generator) Pod(labels map[string]string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "generated-", Labels: labels}}
	pod.Spec.ServiceAccountName = "default"
	if g.oneIn(2) {
		pod.Annotations = map[string]string{"example.org/note": "kept"}
	}
	if g.oneIn(3) {
		pod.Spec.SecurityContext = &corev1.PodSecurityContext{RunAsUser: new(int64(1000))}
	}
	for i := range g.IntN(3) {
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, g.Container(containers[i], pod))
	}
	for i := range 1 + g.IntN(3) {
		pod.Spec.Containers = append(pod.Spec.Containers, g.Container(containers[2+i], pod))
	}
	return pod
}

// Container returns a container, and adds to the pod the volumes that it mounts.
func (g Generator) Container(name string, pod *corev1.Pod) corev1.Container {
	c := corev1.Container{Name: name, Image: "localhost/app"}
	for _, variable := range some(g, variables) {
		// It is no literal, because a replaced literal is not recorded and so cannot be put back.
		c.Env = append(c.Env, fromField(variable, "metadata.name"))
	}
	mount := func(at, subPath string) {
		c.VolumeMounts = append(
			c.VolumeMounts,
			corev1.VolumeMount{Name: g.volume(pod), MountPath: at, SubPath: subPath, ReadOnly: g.oneIn(2)},
		)
	}
	switch g.IntN(4) {
	case 0:
		mount("/etc/app/", "")
	case 1:
		for _, file := range some(g, files[:2]) {
			mount(file, "a.conf")
		}
	}
	for _, dir := range some(g, []string{"/etc/app/conf.d", "/data"}) {
		mount(dir, "")
	}
	return c
}

func fromField(name, field string) corev1.EnvVar {
	ref := &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: field}
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: ref}}
}

func (g Generator) volume(pod *corev1.Pod) string {
	if n := len(pod.Spec.Volumes); n > 0 && g.oneIn(2) {
		return pod.Spec.Volumes[g.IntN(n)].Name
	}
	var items []corev1.KeyToPath
	if g.oneIn(2) {
		items = []corev1.KeyToPath{
			{Key: "b.conf", Path: "a.conf", Mode: new(int32(0o555))},
			{Key: "a.conf", Path: "b.conf"},
		}[:1+g.IntN(2)]
	}
	named := corev1.LocalObjectReference{Name: Name}
	sources := []corev1.VolumeSource{
		{Secret: &corev1.SecretVolumeSource{SecretName: Name, Items: items}},
		{Secret: &corev1.SecretVolumeSource{SecretName: "absent", Optional: new(true)}},
		{
			ConfigMap: &corev1.ConfigMapVolumeSource{
				LocalObjectReference: named,
				Items:                items,
				DefaultMode:          new(int32(0o444)),
			},
		},
		{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
			{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: named}},
			{Secret: &corev1.SecretProjection{LocalObjectReference: named, Items: items}},
			{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token"}},
		}}},
	}
	// Some pods use the very names that Inlay would choose.
	name := fmt.Sprintf([]string{"v%d", "inlay-f%d"}[g.IntN(2)], len(pod.Spec.Volumes))
	if slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == name }) {
		name = fmt.Sprintf("v%d", len(pod.Spec.Volumes))
	}
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: sources[g.IntN(len(sources))]})
	return name
}

// Configs returns up to three PodConfigs, of different priorities, that select pods with the given labels.
func (g Generator) Configs(prefix string, labels map[string]string) []*v1alpha1.PodConfig {
	var configs []*v1alpha1.PodConfig
	for priority := range int32(1 + g.IntN(3)) {
		pc := &v1alpha1.PodConfig{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-%d", prefix, priority)}}
		pc.Spec = v1alpha1.PodConfigSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels}, Priority: priority,
			Files: map[string]v1alpha1.File{}, Conf: map[string]runtime.RawExtension{},
		}
		for i, at := range some(g, files) {
			name := fmt.Sprintf("f%d", i)
			pc.Spec.Files[name] = g.file(at)
			pc.Spec.Conf[name] = runtime.RawExtension{
				Raw: fmt.Appendf(nil, `{"default":{"layer%d":%d}}`, priority, g.IntN(2)),
			}
		}
		for i, at := range some(g, []string{"/data", "/extra"}) {
			volume := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
			pc.Spec.Mounts = append(
				pc.Spec.Mounts,
				v1alpha1.Mount{Name: fmt.Sprintf("m%d", i), MountPath: at, Volume: volume, Containers: g.containers()},
			)
		}
		for _, name := range some(g, variables) {
			variable := []corev1.EnvVar{
				{Name: name, Value: "ours"},
				{Name: name, Value: "$(" + name + ") and ours"},
				fromField(name, "metadata.name"),
				fromField(name, "status.podIP"),
			}[g.IntN(4)]
			pc.Spec.Env = append(pc.Spec.Env, v1alpha1.EnvVar{EnvVar: variable, Containers: g.containers()})
		}
		configs = append(configs, pc)
	}
	return configs
}

func (g Generator) file(at string) v1alpha1.File {
	file := v1alpha1.File{Path: at, Format: v1alpha1.FormatOslo, Containers: g.containers()}
	if g.oneIn(5) {
		file.Owner = &v1alpha1.Owner{UID: int64(1000 + g.IntN(2))}
	}
	if g.oneIn(5) {
		file.ReadOnly = new(false)
	}
	if g.oneIn(4) {
		file.Mode = new(intstr.FromString("0440"))
	}
	return file
}

func (g Generator) containers() []string {
	if g.oneIn(3) {
		return some(g, containers)
	}
	return nil
}
