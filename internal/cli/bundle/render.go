package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// File is a rendered file.
type File struct {
	// Name is the file's key under conf.
	Name   string          `json:"name"`
	Path   string          `json:"path"`
	Format v1alpha1.Format `json:"format"`
	// Containers get this content. They are known only for a workload.
	Containers []string `json:"containers,omitempty"`
	// Text is the content if that is UTF-8, and Binary is the content otherwise.
	Text   *string `json:"content,omitzero"`
	Binary []byte  `json:"base64,omitzero"`

	// keys are the names that its layers know it by.
	keys []string
}

// Content returns the file's bytes.
func (f *File) Content() []byte {
	if f.Text != nil {
		return []byte(*f.Text)
	}
	return f.Binary
}

// Rendering is files and what was found on the way. It has no files if a finding refuses one.
type Rendering struct {
	Files    []File             `json:"files"`
	Findings podconfig.Findings `json:"findings"`
}

// Render renders the files that a workload, given as KIND/NAME, would get. With none given, it takes the
// workload that the PodConfigs select. If that is not just one, a namespace's PodConfigs are taken to select
// one pod that mounts nothing. Previews count as if they were in force.
func (b *Bundle) Render(workload string) (*Rendering, error) {
	if workload == "" {
		return b.renderByDefault(b.fileOptions())
	}
	planned, err := b.Plan(workload)
	if err != nil {
		return nil, err
	}
	return planned.Namespace.rendering(planned.Outcome)
}

func (b *Bundle) renderByDefault(options *plan.Options) (*Rendering, error) {
	selected := b.SelectedWorkloads()
	if len(selected) != 1 {
		return b.renderWithoutPod(selected, options)
	}
	w := selected[0]
	n := b.namespace(w.Namespace)
	o, err := n.lint(w, options)
	if err != nil {
		return nil, err
	}
	if len(o.Configs) == 0 {
		return b.renderWithoutPod(nil, options)
	}
	for _, c := range n.Configs {
		if c.Sidecar == nil && !o.Selected(c.Key) {
			o.Findings.Add(c.Check(options)...)
			o.Findings.Warn(c.Key, "selector", fmt.Sprintf("does not select %s, so it is left out", w))
		}
	}
	return n.rendering(o)
}

// SelectedWorkloads returns those whose labels some config selects.
func (b *Bundle) SelectedWorkloads() []*Workload {
	configs := map[string]*plan.Configs{}
	for _, n := range b.Namespaces() {
		configs[n.Name] = plan.NewConfigs(n.Active()...)
	}
	return slices.DeleteFunc(slices.Clone(b.Workloads), func(w *Workload) bool {
		return configs[w.Namespace] == nil || !configs[w.Namespace].MayAffect(&w.pod.Metadata)
	})
}

func (n *Namespace) lint(w *Workload, options *plan.Options) (*inject.Outcome, error) {
	return n.renderer.Lint(&w.pod, plan.NewConfigs(n.Active()...), n.Over(nil), options)
}

// rendering returns the files of one workload's outcome.
func (n *Namespace) rendering(o *inject.Outcome) (*Rendering, error) {
	for _, c := range o.Configs {
		paths, err := inject.CheckPaths(c, []*inject.Outcome{o}, n.Over(nil))
		if err != nil {
			return nil, err
		}
		o.Findings.Add(paths...)
	}
	o.Findings.Add(UnseenBases(o)...)
	r := new(Rendering)
	r.add(n, o)
	return r, nil
}

// renderWithoutPod renders on no workload's files. It warns if there are candidates, of which the user meant one.
func (b *Bundle) renderWithoutPod(candidates []*Workload, options *plan.Options) (*Rendering, error) {
	r := new(Rendering)
	if len(candidates) > 0 {
		r.Findings.Warn(podconfig.Key{}, "--for", fmt.Sprintf(
			"%d workloads are selected, so the files that they mount are left out; name one, such as %s",
			len(candidates), candidates[0]))
	}
	found := false
	for _, n := range b.Namespaces() {
		configs := slices.DeleteFunc(n.Active(), func(c *plan.Config) bool { return c.Sidecar != nil })
		o, err := n.renderer.PlanWithoutPod(configs, n.Over(nil), options)
		if err != nil {
			return nil, err
		}
		o.Findings.Add(UnseenBases(o)...)
		r.add(n, o)
		found = found || len(configs) > 0
	}
	if !found {
		return nil, errors.New("the input has no PodConfig; add one with -f")
	}
	return r, nil
}

func (r *Rendering) add(n *Namespace, o *inject.Outcome) {
	r.Findings.Add(n.Locate(o.Findings)...)
	if r.Findings.Refused() {
		r.Files = nil
		return
	}
	for i, planned := range o.Files {
		if planned.Snapshot {
			continue
		}
		result := o.Revisions[i].Rendered()
		file := File{
			Name:       planned.Name(),
			Path:       planned.Spec.Path,
			Format:     result.Format,
			Containers: planned.Containers,
		}
		if utf8.Valid(result.Content) {
			file.Text = new(string(result.Content))
		} else {
			file.Binary = result.Content
		}
		for _, layer := range planned.Layers {
			file.keys = append(file.keys, layer.File)
		}
		r.Files = append(r.Files, file)
	}
}

// KeepContainer drops the files that a container does not get.
func (r *Rendering) KeepContainer(name string) error {
	var known []string
	r.Files = slices.DeleteFunc(r.Files, func(f File) bool {
		known = append(known, f.Containers...)
		return !slices.Contains(f.Containers, name)
	})
	slices.Sort(known)
	if len(r.Files) == 0 {
		hint := suggest(name, slices.Compact(known))
		return fmt.Errorf("the workload has no container %q that gets a file%s", name, hint)
	}
	return nil
}

// KeepFile drops all but one file, which is named by its key under conf or by its path.
func (r *Rendering) KeepFile(name string) error {
	var known []string
	r.Files = slices.DeleteFunc(r.Files, func(f File) bool {
		known = append(known, f.Name)
		return f.Path != name && !slices.Contains(f.keys, name)
	})
	slices.Sort(known)
	if len(r.Files) == 0 {
		return fmt.Errorf("the result has no file %q%s", name, suggest(name, slices.Compact(known)))
	}
	if slices.ContainsFunc(r.Files, func(f File) bool { return !bytes.Equal(f.Content(), r.Files[0].Content()) }) {
		var versions []string
		for _, f := range r.Files {
			versions = append(versions, f.String())
		}
		return fmt.Errorf("%q has several versions: %s; choose one by its path, or with --for and --container",
			name, strings.Join(versions, "; "))
	}
	r.Files = r.Files[:1]
	return nil
}

// String says where the file goes.
func (f *File) String() string {
	if len(f.Containers) == 0 {
		return f.Path
	}
	return f.Path + " in " + strings.Join(f.Containers, ", ")
}
