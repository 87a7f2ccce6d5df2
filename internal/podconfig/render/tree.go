package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/podconfig/format/tree"
)

// treeFormat is YAML, JSON or TOML.
type treeFormat struct{ syntax tree.Syntax }

var (
	yamlFormat = treeFormat{tree.YAML}
	jsonFormat = treeFormat{tree.JSON}
	tomlFormat = treeFormat{tree.TOML}
)

// IsTree reports whether a format is YAML, JSON or TOML.
func IsTree(name v1alpha1.Format) bool {
	return name == v1alpha1.FormatYAML || name == v1alpha1.FormatJSON || name == v1alpha1.FormatTOML
}

// treeFile is a YAML, JSON or TOML file that layers are being merged into.
type treeFile struct {
	r        *rendering
	syntax   tree.Syntax
	base     source
	document *tree.Document
	// root is nil while the file has no value.
	root *tree.Node
	// origins has every node that a layer made or edited.
	origins map[*tree.Node]origin
	// content is set by write.
	content []byte
}

// origin is where a value was written.
type origin struct {
	at location
	// secretLabel is what messages call the value if it must not be shown.
	secretLabel string
}

func (x treeFormat) merge(r *rendering, base source, layers []layer) format.Document {
	f := openTree(r, x.syntax, base)
	if !f.checkBase(len(layers) > 0) {
		return f
	}
	for _, l := range layers {
		takesList := l.conf.is('[') && x.syntax != tree.TOML
		if takesList || r.isMap(l, "keys") {
			f.root = f.merge(l.at, f.root, l.conf)
		}
	}
	f.checkSchema()
	f.write()
	return f
}

func openTree(r *rendering, syntax tree.Syntax, base source) *treeFile {
	document := syntax.Read(base.content)
	return &treeFile{
		r:        r,
		syntax:   syntax,
		base:     base,
		document: document,
		root:     document.Root,
		origins:  map[*tree.Node]origin{},
		content:  document.Bytes(),
	}
}

// checkBase reports the base's faults, and whether values can be merged into it.
func (f *treeFile) checkBase(hasLayers bool) bool {
	for _, line := range f.document.Repeats {
		f.r.report.warn(f.base.at.atLine(line), "repeats a key, and only the last one counts; keep one")
	}
	fault := f.document.Err
	if f.root != nil && !f.root.Is(tree.Map) && !f.root.Is(tree.List) && hasLayers {
		// To a YAML parser, most text is one long string.
		fault = &tree.Error{Message: "it is one value, and not a map or list"}
	}
	if fault == nil {
		return true
	}

	at, message := f.base.at.atLine(fault.Line), fault.Message
	if f.base.secretLabel == "" {
		message = cmp.Or(fault.Detail, message)
	}
	if hasLayers {
		f.r.report.refuse(f.r.file, "cannot be merged into %s: %s; %s", at, message, f.remedy())
	} else {
		f.r.report.refuse(at, "%s", message)
	}
	return false
}

// remedy says what to do about a base that cannot be read.
func (f *treeFile) remedy() string {
	field := f.r.field("format")
	for _, other := range []tree.Syntax{tree.JSON, tree.TOML, tree.YAML} {
		if other == f.syntax || f.document.Err.IsLimit() {
			continue
		}
		root := other.Read(f.base.content).Root
		// Damaged JSON is often valid YAML.
		if root.Is(tree.Map) && len(root.Entries) > 0 && (other != tree.YAML || !startsAsJSON(f.document.Bytes())) {
			return fmt.Sprintf("it reads as %s, so set %s to %s", other, field, strings.ToLower(other.String()))
		}
	}
	return fmt.Sprintf("mend it, or replace it with override; "+
		"if it is not %s, set %s to its format, or to raw and use edits", f.syntax, field)
}

func startsAsJSON(content []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(content), []byte("{")) }

// write lays the merged tree into the base's text.
func (f *treeFile) write() {
	switch {
	case f.syntax == tree.TOML && !f.root.Is(tree.Map) && f.root != nil:
		f.r.report.refuse(f.r.file, "a TOML file is a map of keys; give one")
		return
	case f.root == nil && (f.document.Root != nil || f.syntax == tree.JSON):
		f.root = &tree.Node{Kind: tree.Map}
	}
	content, err := f.document.Write(f.root)
	switch {
	case errors.Is(err, tree.ErrTooLarge):
		f.r.tooLarge()
	case err != nil:
		f.r.report.refuse(f.r.file, "%v; give the whole file as override", err)
	default:
		f.content = content
	}
}

// origin returns where a node of the tree was last written.
func (f *treeFile) origin(n *tree.Node) origin {
	if known, found := f.origins[n]; found {
		return known
	}
	return origin{f.base.at.atLine(int(n.Line)), f.base.secretLabel}
}

// holdsSecret reports whether any part of a value must not be shown.
func (f *treeFile) holdsSecret(n *tree.Node) bool {
	return f.origin(n).secretLabel != "" ||
		slices.ContainsFunc(n.Entries, func(entry tree.Entry) bool { return f.holdsSecret(entry.Value) })
}

// Bytes implements format.Document.
func (f *treeFile) Bytes() []byte { return f.content }

// Settings implements format.Document.
func (f *treeFile) Settings() format.Settings {
	if f.document.Err != nil {
		return nil
	}
	settings := tree.Settings(f.root, func(n *tree.Node) tree.Origin {
		return tree.Origin{Config: f.origin(n).at.config, Secret: f.holdsSecret(n)}
	})
	f.annotate(settings)
	return settings
}

// Canonical implements format.Document.
func (f *treeFile) Canonical() (string, bool) { return f.syntax.Read(f.content).Canonical() }

// toConf returns nil for a file that a conf cannot spell, which then becomes an override.
func (x treeFormat) toConf(content []byte) ([]byte, error) {
	document := x.syntax.Read(content)
	switch {
	case document.Err != nil:
		return nil, document.Err
	case document.Stream:
		return nil, nil
	case document.Root == nil:
		return []byte("{}"), nil
	}
	conf, _ := document.Root.JSON()
	return conf, nil
}
