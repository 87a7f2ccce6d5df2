package bundle

import (
	"fmt"
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// WithBases returns a copy of options in which the bundle's bases stand in for those that only a running pod has.
func (b *Bundle) WithBases(options *plan.Options) *plan.Options {
	with := *options
	with.Bases = map[string]plan.Base{}
	object := &plan.Object{Kind: render.ConfigMap, Name: "--base", Data: b.options.Bases}
	for path := range b.options.Bases {
		with.Bases[path] = plan.Base{Object: object, Key: path}
	}
	return &with
}

// checkBases refuses a base whose path no config names.
func (b *Bundle) checkBases() error {
	known := map[string]bool{}
	for _, n := range append(slices.Collect(maps.Values(b.namespaces)), b.clusterWide) {
		for _, config := range n.Configs {
			for _, file := range config.Spec.Files {
				known[file.Path] = true
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(b.options.Bases)) {
		if !known[path] {
			hint := suggest(path, slices.Sorted(maps.Keys(known)))
			return fmt.Errorf("--base: the input has no file at %s%s", path, hint)
		}
	}
	return nil
}

// UnseenBases warns of each file whose base only the running pod can read. With no pod, it warns only of text
// that is edited, since options show without their base and edits do not.
func UnseenBases(o *inject.Outcome) podconfig.Findings {
	var findings podconfig.Findings
	for i, f := range o.Files {
		var why string
		switch {
		case f.AtStart:
			why = "is read when the pod starts, and cannot be seen here"
		case f.BaseUnknown && !o.Findings.Refused() && o.Revisions[i].Rendered().Format == v1alpha1.FormatRaw:
			why = "is not in the input, so no edit of it is shown"
		default:
			continue
		}
		top := f.Layers[len(f.Layers)-1]
		findings.Warn(top.Config, "files."+top.File+".base",
			fmt.Sprintf("the container's own %[1]s %[2]s; give it with --base %[1]s=FILE", f.Spec.Path, why))
	}
	return findings
}
