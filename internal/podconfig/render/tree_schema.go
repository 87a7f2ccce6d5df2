package render

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/podconfig/format/tree"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/internal/text"
)

// formatForJSONSchema is chooseFormat for a file that has a JSON Schema. It drops the schema if it does not apply.
func (r *rendering) formatForJSONSchema() v1alpha1.Format {
	name := cmp.Or(r.in.Format, treeFormatOr(r.in.Path, v1alpha1.FormatYAML))
	if !IsTree(name) {
		r.report.warn(r.field("schema"), "a JSON Schema checks nothing in this %s file; remove it", name)
		r.in.Schema = nil
	}
	return name
}

// FormatAwaitingSchema returns the likely format of a file whose schema does not exist yet.
func FormatAwaitingSchema(file string) v1alpha1.Format {
	return treeFormatOr(file, v1alpha1.FormatOslo)
}

func treeFormatOr(file string, otherwise v1alpha1.Format) v1alpha1.Format {
	named := FormatFromName(file)
	if IsTree(named) {
		return named
	}
	return otherwise
}

// annotate adds what a JSON Schema says about the file's settings.
func (f *treeFile) annotate(settings format.Settings) {
	s := f.r.in.Schema
	if s == nil || !s.IsJSON() {
		return
	}
	for name, setting := range settings {
		options := s.OptionsOn(setting.Keys)
		setting.PublicName = len(options) == len(setting.Keys)
		setting.Credential = slices.ContainsFunc(options, func(key schema.Key) bool {
			return s.Section(key.Section).Option(key.Name).Secret
		})
		settings[name] = setting
	}
}

// checkSchema checks each document of the merged file against a JSON Schema.
func (f *treeFile) checkSchema() {
	if f.r.in.Schema == nil || !f.r.in.Schema.IsJSON() || f.root == nil {
		return
	}
	if !f.document.Stream {
		f.checkDocument(f.document.Root, f.root)
		return
	}
	for i, document := range f.root.Entries {
		f.checkDocument(f.document.Root.Entries[i].Value, document.Value)
	}
}

// baseFault tells a violation in the base from others. An edited copy of a node keeps its line.
type baseFault struct {
	line    int32
	message string
}

func (f *treeFile) checkDocument(base, merged *tree.Node) {
	s, nodes := f.r.in.Schema, tree.Index{}
	violations := s.Validate(merged.Value())
	inBase := map[baseFault]bool{}
	if len(violations) > 0 && base != nil {
		for _, v := range s.Validate(base.Value()) {
			inBase[baseFault{nodes.Find(base, v.Path).Line, v.Message}] = true
		}
	}

	for _, v := range violations {
		n := nodes.Find(merged, v.Path)
		from := f.origin(n)
		switch {
		case inBase[baseFault{n.Line, v.Message}]:
			from = origin{f.base.at.atLine(int(n.Line)), f.base.secretLabel}
		case f.r.incomplete() && len(n.Entries) > 0 && !v.WrongType && !v.UnknownKey:
			continue // What is not at hand may complete the map or list.
		case from.at.warnOnly:
			// The line was valid until a layer changed something that it depends on.
			f.r.report.refuse(f.r.file, "with these changes, %s: %s", from.at, f.explain(v, n, from))
			continue
		}
		f.r.report.refuse(from.at, "%s", f.explain(v, n, from))
	}
	f.checkSpelling(nil, merged, violations)
}

// explain words a violation. It shows neither a value nor a key that came from a Secret.
func (f *treeFile) explain(v schema.Violation, n *tree.Node, from origin) string {
	s := f.r.in.Schema
	if v.UnknownKey {
		last := len(v.Path) - 1
		hint := ""
		if !f.r.report.full() {
			hint = text.Hint(v.Path[last], s.KeysAt(v.Path[:last]))
		}
		return "this key is not in schema " + strconv.Quote(s.Name()) + hint
	}

	subject := describe(n.Text, from.secretLabel)
	switch {
	case n.Is(tree.Map):
		subject = "this map"
	case n.Is(tree.List):
		subject = "this list"
	case from.secretLabel != "":
	case !n.Is(tree.String):
		subject = format.Printable(text.Clip(n.Text, maxShownBytes))
	case v.WrongType && subject == n.Text:
		subject = strconv.Quote(n.Text)
	}
	return subject + " " + v.Message + ", by schema " + strconv.Quote(s.Name())
}

// checkSpelling reports the new keys that the schema allows without listing them, if it lists a similar one.
func (f *treeFile) checkSpelling(keys []string, n *tree.Node, violations []schema.Violation) {
	var listed []string
	if n.Is(tree.Map) {
		listed = f.r.in.Schema.KeysAt(keys)
	}
	for i, entry := range n.Entries {
		from, changed := f.origins[entry.Value]
		if !changed || f.r.report.full() {
			continue
		}
		step := entry.Step(i)
		inner := append(slices.Clip(keys), step)
		_, reported := slices.BinarySearchFunc(violations, inner, func(v schema.Violation, keys []string) int {
			return slices.Compare(v.Path, keys)
		})
		isNewKey := entry.Key != nil && entry.Key.Line == 0
		if isNewKey && !reported && !slices.Contains(listed, step) {
			hint := text.Hint(step, listed)
			if hint != "" {
				f.r.report.refuseIfStrict(from.at, "this key is not in schema %q%s", f.r.in.Schema.Name(), hint)
			}
		}
		if len(entry.Value.Entries) > 0 {
			f.checkSpelling(inner, entry.Value, violations)
		}
	}
}
