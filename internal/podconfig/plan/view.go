package plan

import (
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// View is what one container starts with: its command line, variables and mounted files.
type View struct {
	plan   *Plan
	target *target
	in     Inputs
	// given are the paths of the files that Inlay gives the container.
	given []string
}

// View returns one of the pod's containers as the plan leaves it.
func (p *Plan) View(container string, in Inputs) *View {
	i := slices.IndexFunc(p.targets, func(t target) bool { return t.name == container })
	if i < 0 {
		return nil
	}
	v := &View{plan: p, target: &p.targets[i], in: in}
	for _, f := range p.Files {
		if slices.Contains(f.Containers, container) {
			v.given = append(v.given, f.Spec.Path)
		}
	}
	return v
}

// ViewOf returns a container of a pod that has been admitted, as it is. It is nil if there is none of that name.
func ViewOf(pod *Pod, container string, in Inputs) *View {
	p := &Plan{pod: pod}
	p.loadOriginal()
	v := p.View(container, in)
	record := ParseRecord(pod.Metadata.Annotation())
	if v == nil || record == nil {
		return v
	}
	for _, f := range record.Files {
		if slices.Contains(f.Containers, container) {
			v.given = append(v.given, f.Path)
		}
	}
	return v
}

// IsInit reports whether the container is an init container.
func (v *View) IsInit() bool { return v.target.init }

// Mounted returns the Secret or ConfigMap key that the container mounts at a path. It is zero if there is none.
func (v *View) Mounted(file string) (Base, error) {
	loc, err := v.plan.locate(v.target, file, v.in)
	return loc.base, err
}

// FilesIn returns the paths of the mounted and given files in a directory, sorted, but for hidden ones.
func (v *View) FilesIn(dir string) ([]string, error) {
	mounted, err := v.plan.filesIn(v.target, dir, v.in)
	files := slices.AppendSeq(slices.Clone(v.given), maps.Keys(mounted))
	files = slices.DeleteFunc(files,
		func(file string) bool { return path.Dir(file) != dir || path.Base(file)[0] == '.' })
	slices.Sort(files)
	return slices.Compact(files), err
}

// Variable is the value of an environment variable.
type Variable struct {
	Value string
	// Secret says that it is read from a Secret.
	Secret bool
	// Unknown says that only the running pod has the value.
	Unknown bool
}

// Variables returns the container's variables whose names have a prefix.
func (v *View) Variables(prefix string) (map[string]Variable, error) {
	found := map[string]Variable{}
	for _, from := range decode[[]corev1.EnvFromSource](v.target.spec.EnvFrom) {
		object, err := objectOf(from, v.in)
		if err != nil {
			return nil, err
		}
		if object == nil {
			continue
		}
		for key, value := range object.Data {
			found[from.Prefix+key] = Variable{Value: string(value), Secret: object.Kind == render.Secret}
		}
	}

	entries := decode[[]corev1.EnvVar](v.target.spec.Env)
	for _, added := range v.target.env {
		entries = append(entries, added.value)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name, prefix) {
			continue
		}
		source, err := sourceOf(&entry, v.in)
		if err != nil {
			return nil, err
		}
		value, exists := source.Object.key(source.Key)
		_, optional := keyRefOf(&entry)
		switch {
		case entry.ValueFrom == nil:
			found[entry.Name] = Variable{Value: entry.Value}
		case exists:
			found[entry.Name] = Variable{Value: string(value), Secret: source.Secret()}
		case !optional:
			found[entry.Name] = Variable{Unknown: true}
		}
	}
	maps.DeleteFunc(found, func(name string, _ Variable) bool { return !strings.HasPrefix(name, prefix) })
	return found, nil
}

// objectOf reads the Secret or ConfigMap that an envFrom entry names. It is nil if there is none.
func objectOf(from corev1.EnvFromSource, in Inputs) (*Object, error) {
	switch {
	case from.SecretRef != nil:
		return in.Object(render.Secret, from.SecretRef.Name)
	case from.ConfigMapRef != nil:
		return in.Object(render.ConfigMap, from.ConfigMapRef.Name)
	}
	return nil, nil
}
