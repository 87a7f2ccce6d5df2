package plan_test

import (
	k8sjson "encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/test/podgen"
)

var options = &plan.Options{Image: plan.Image{Name: "localhost/inlay:test"}, PullSecrets: []string{"pull"}}

// inputs has podgen's Secret and ConfigMap, and a node named gpu.
type inputs struct{}

var objects = map[render.RefKind]*plan.Object{
	render.Secret:    object(render.Secret),
	render.ConfigMap: object(render.ConfigMap),
}

func object(kind render.RefKind) *plan.Object {
	o := &plan.Object{Kind: kind, Name: podgen.Name, Data: map[string][]byte{}}
	for key, text := range podgen.Data {
		o.Data[key] = []byte(text)
	}
	return o
}

func (inputs) Object(kind render.RefKind, name string) (*plan.Object, error) {
	if name != podgen.Name {
		return nil, nil
	}
	return objects[kind], nil
}

func (in inputs) Keys(kind render.RefKind, name string) (*plan.Object, error) {
	object, err := in.Object(kind, name)
	if object != nil && kind == render.ConfigMap {
		object = object.WithoutValues()
	}
	return object, err
}

func (inputs) NodeLabels(name string) (map[string]string, error) {
	return map[string]string{"gpu": fmt.Sprint(name == "gpu")}, nil
}

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	v := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), v); err != nil {
		t.Fatal(err)
	}
	return v
}

func marshal[T any](t *testing.T, v T) []byte {
	t.Helper()
	data, err := k8sjson.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func unmarshal[T any](t *testing.T, data []byte) *T {
	t.Helper()
	v := new(T)
	if err := k8sjson.Unmarshal(data, v); err != nil {
		t.Fatal(err)
	}
	return v
}

// specs compiles PodConfig specs under the names a, b, c and so on.
func specs(t *testing.T, texts ...string) *plan.Configs {
	t.Helper()
	var pcs []*v1alpha1.PodConfig
	for i, text := range texts {
		pc := &v1alpha1.PodConfig{Spec: *parse[v1alpha1.PodConfigSpec](t, text)}
		pc.Name = string(rune('a' + i))
		pcs = append(pcs, pc)
	}
	return compile(pcs)
}

func compile(pcs []*v1alpha1.PodConfig) *plan.Configs {
	var configs []*plan.Config
	for _, pc := range pcs {
		configs = append(configs, plan.Compile(pc))
	}
	return plan.NewConfigs(configs...)
}

// planFor plans a pod, and names each revision for its base and layers: "Secret.a.conf+a+b".
func planFor(t *testing.T, pod []byte, configs *plan.Configs) *plan.Plan {
	t.Helper()
	var view plan.Pod
	if err := json.Unmarshal(pod, &view); err != nil {
		t.Fatal(err)
	}
	p, err := plan.New(&view, configs, inputs{}, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range p.Files {
		if f.Base.Object != nil {
			f.Revision = string(f.Base.Object.Kind) + "." + f.Base.Key
		}
		for _, l := range f.Layers {
			f.Revision += "+" + l.Config.Name
		}
	}
	return p
}

// inject returns the pod as it is admitted, and the patch.
func inject(t *testing.T, pod []byte, configs *plan.Configs) (admitted, patch []byte) {
	t.Helper()
	p := planFor(t, pod, configs)
	if p.Findings.Refused() {
		t.Fatalf("refused: %s\n%s", p.Findings.Refusal(), pod)
	}
	patch = p.Patch()
	admitted, err := plan.Apply(pod, patch)
	if err != nil {
		t.Fatalf("%v\npatch: %s\npod: %s", err, patch, pod)
	}
	return admitted, patch
}

// admit returns the pod as it is admitted, having checked that a second pass leaves it alone.
func admit(t *testing.T, pod []byte, configs *plan.Configs) *corev1.Pod {
	t.Helper()
	admitted, _ := inject(t, pod, configs)
	if _, second := inject(t, admitted, configs); second != nil {
		t.Errorf("second pass: %s", second)
	}
	return unmarshal[corev1.Pod](t, admitted)
}

// findings returns a pod's findings, one a line.
func findings(t *testing.T, pod []byte, configs *plan.Configs) string {
	t.Helper()
	var lines []string
	for _, f := range planFor(t, pod, configs).Findings.Distinct() {
		lines = append(lines, f.String())
	}
	return strings.Join(lines, "\n")
}

func encodeRecord(t *testing.T, record *plan.Record) []byte {
	t.Helper()
	data, err := json.Marshal(record)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// mounted works out what the kubelet and Inlay's init containers would show each container. It maps
// "container:path" to "Kind.key", to a revision's name, or to "emptyDir".
func mounted(t *testing.T, pod *corev1.Pod) map[string]string {
	t.Helper()
	volumes := map[string]map[string]string{}
	for _, v := range pod.Spec.Volumes {
		if volumes[v.Name] != nil {
			t.Fatalf("two volumes are named %s", v.Name)
		}
		volumes[v.Name] = filesOf(t, v)
	}
	all := map[string]string{}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		files := filesIn(t, pod, c, volumes)
		if strings.HasPrefix(c.Name, "inlay-place") {
			runPlace(c, files, volumes)
			continue
		}
		if strings.HasPrefix(c.Name, "inlay-render") {
			runRender(c, files, volumes)
			continue
		}
		for at, content := range files {
			if !strings.HasPrefix(at, "/.inlay/") {
				all[c.Name+":"+at] = content
			}
		}
	}
	return all
}

func filesOf(t *testing.T, v corev1.Volume) map[string]string {
	files, listed := map[string]string{}, map[string]bool{}
	add := func(kind, name string, items []corev1.KeyToPath) {
		held := map[string]string{plan.ContentKey: name}
		switch name {
		case podgen.Name:
			held = map[string]string{"a.conf": kind + ".a.conf", "b.conf": kind + ".b.conf"}
		case "absent":
			held = nil
		}
		if strings.Contains(name, "-live-") || strings.Contains(name, "-next-") {
			held = nil
		}
		if items == nil {
			maps.Copy(files, held)
		}
		for _, item := range items {
			if listed[item.Path] {
				t.Fatalf("volume %s lists %s twice, which the API server refuses", v.Name, item.Path)
			}
			listed[item.Path], files[item.Path] = true, held[item.Key]
		}
	}
	switch {
	case v.Secret != nil:
		add("Secret", v.Secret.SecretName, v.Secret.Items)
	case v.ConfigMap != nil:
		add("ConfigMap", v.ConfigMap.Name, v.ConfigMap.Items)
	case v.Projected != nil:
		for _, s := range v.Projected.Sources {
			switch {
			case s.Secret != nil:
				add("Secret", s.Secret.Name, s.Secret.Items)
			case s.ConfigMap != nil:
				add("ConfigMap", s.ConfigMap.Name, s.ConfigMap.Items)
			case s.ServiceAccountToken != nil:
				files[s.ServiceAccountToken.Path] = "token"
			}
		}
	case v.EmptyDir != nil && v.EmptyDir.Medium == "":
		files["."] = "emptyDir"
	}
	return files
}

func filesIn(
	t *testing.T, pod *corev1.Pod, c corev1.Container, volumes map[string]map[string]string,
) map[string]string {
	mounts := slices.Clone(c.VolumeMounts)
	slices.SortFunc(mounts, func(a, b corev1.VolumeMount) int {
		return len(path.Clean(a.MountPath)) - len(path.Clean(b.MountPath))
	})
	files, kubeletWrites := map[string]string{}, map[string]bool{}
	for _, m := range mounts {
		at := path.Clean(m.MountPath)
		i := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == m.Name })
		if _, twice := kubeletWrites[at]; twice || i < 0 {
			t.Fatalf("%s: the mount at %s is there twice, or has no volume", c.Name, at)
		}
		kubeletWrites[at] = pod.Spec.Volumes[i].EmptyDir == nil
		maps.DeleteFunc(files, func(name, _ string) bool { return name == at || strings.HasPrefix(name, at+"/") })

		content, isFile := volumes[m.Name][m.SubPath]
		for outer := path.Dir(at); isFile && outer != "/"; outer = path.Dir(outer) {
			if written, ok := kubeletWrites[outer]; written {
				t.Fatalf("%s would not start: the file %s is mounted inside %s", c.Name, at, outer)
			} else if ok {
				break
			}
		}
		if isFile {
			files[at] = content
		}
		for name, content := range volumes[m.Name] {
			if rest, ok := strings.CutPrefix(name, m.SubPath+"/"); ok || m.SubPath == "" {
				files[path.Join(at, rest)] = content
			}
		}
	}
	return files
}

func runPlace(c corev1.Container, files map[string]string, volumes map[string]map[string]string) {
	write := func(to, content string) {
		volume, name, _ := strings.Cut(strings.TrimPrefix(to, "/.inlay/"), "/")
		volumes[volume][name] = content
	}
	for _, arg := range c.Args {
		flag, value, _ := strings.Cut(arg, "=")
		switch parts := strings.Split(value, ","); flag {
		case "--copy":
			write(parts[1], files[parts[0]])
		case "--link":
			for name, content := range files {
				if rest, ok := strings.CutPrefix(name, parts[0]+"/"); ok && !slices.Contains(c.Args, "--omit="+parts[1]+"/"+rest) {
					write(parts[1]+"/"+rest, content)
				}
			}
		}
	}
}

func runRender(c corev1.Container, files map[string]string, volumes map[string]map[string]string) {
	for _, arg := range c.Args {
		value, isFile := strings.CutPrefix(arg, "--file=")
		if isFile {
			c.Args = []string{"--copy=" + value}
			runPlace(c, files, volumes)
		}
	}
}

func (inputs) Shared(render.RefKind, string) (*plan.Object, error) { return nil, nil }
