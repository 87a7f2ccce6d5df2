package bundle

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/cli/setflag"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// set makes each assignment in the only PodConfig or, if there are several, in each that has the file which it names.
func (b *Bundle) set(assignments []setflag.Assignment) error {
	type target struct {
		namespace *Namespace
		index     int
	}
	var all []target
	for _, n := range append(slices.Collect(maps.Values(b.namespaces)), b.clusterWide) {
		for i, config := range n.Configs {
			if config.Sidecar == nil {
				all = append(all, target{n, i})
			}
		}
	}
	for _, assignment := range assignments {
		file, files := fileOf(assignment), map[string]bool{}
		targets := slices.DeleteFunc(slices.Clone(all), func(t target) bool {
			for name := range t.namespace.Configs[t.index].Spec.Files {
				files[name] = true
			}
			_, has := t.namespace.Configs[t.index].Spec.Files[file]
			return len(all) > 1 && !has
		})
		switch {
		case len(all) == 0:
			return errors.New("--set: the input has no PodConfig to set a value in")
		case len(targets) == 0 && file == "":
			return errors.New("--set: with several PodConfigs, a path must start with conf.<file> or files.<file>")
		case len(targets) == 0:
			return fmt.Errorf("--set: the input has no file %q%s", file, suggest(file, slices.Sorted(maps.Keys(files))))
		}
		for _, t := range targets {
			config, err := t.namespace.assign(t.namespace.Configs[t.index].Key, assignment)
			if err != nil {
				return err
			}
			t.namespace.Configs[t.index] = config
		}
	}
	return nil
}

func fileOf(a setflag.Assignment) string {
	if len(a.Path) > 1 && (a.Path[0].Key == "conf" || a.Path[0].Key == "files") {
		return a.Path[1].Key
	}
	return ""
}

// assign changes a document's JSON. Its nodes stay as they were written, for their lines.
func (n *Namespace) assign(key podconfig.Key, a setflag.Assignment) (*plan.Config, error) {
	d := n.documents[key]
	a.Path = slices.Concat([]setflag.Step{{Key: "spec"}}, a.Path)

	// default and DEFAULT are one section, so the value joins the one that the document has.
	if len(a.Path) > 3 && a.Path[1].Key == "conf" && strings.EqualFold(a.Path[3].Key, "default") {
		conf := yamldoc.Get(yamldoc.Get(d.Node, "spec"), "conf")
		for _, section := range yamldoc.Pairs(yamldoc.Get(conf, a.Path[2].Key)) {
			if strings.EqualFold(section.Key.Value, "default") {
				a.Path[3].Key = section.Key.Value
			}
		}
	}

	var err error
	d.JSON, err = a.Apply(d.JSON)
	if err != nil {
		return nil, err
	}
	n.documents[key] = d
	changed, err := manifest.Parse("--set", d.JSON)
	if err != nil {
		return nil, err
	}
	changed[0].Namespace = d.Namespace
	forgetLines(changed[0].Node)
	return compile(changed[0])
}

func forgetLines(n *yaml.Node) {
	n.Line = 0
	for _, child := range n.Content {
		forgetLines(child)
	}
}
