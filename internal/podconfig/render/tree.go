package render

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/text"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// treeFile is a YAML or JSON file, deep-merged.
type treeFile struct {
	r      *rendering
	source source
	// root holds no aliases, so an edit changes one place. It is nil for an empty or unreadable file.
	root       *yaml.Node
	unreadable bool
	json       bool
	edited     bool
	// hidden says, of each node that a layer set, whether it must not be shown.
	hidden map[*yaml.Node]bool
}

// treeSyntax is YAML or JSON.
type treeSyntax struct{ json bool }

var yamlSyntax, jsonSyntax = treeSyntax{}, treeSyntax{json: true}

// Parse implements format.Format.
func (x treeSyntax) Parse(content []byte) format.Document {
	return newRendering(Input{}).readTree(source{content: content}, nil, x.json)
}

// Canonical implements format.Document.
func (f *treeFile) Canonical() (string, bool) { return "", false }

func (x treeSyntax) merge(r *rendering, base source, layers []layer) format.Document {
	f := r.readTree(base, layers, x.json)
	for _, l := range layers {
		if l.conf.is('[') || f.r.isMap(l, "keys") {
			f.root, f.edited = f.merge(l.at, f.root, l.conf), true
		}
	}
	return f
}

func (r *rendering) readTree(base source, layers []layer, json bool) *treeFile {
	f := &treeFile{r: r, source: base, json: json, hidden: map[*yaml.Node]bool{}}
	root, repeats, err := parseTree(base.content, json)
	for _, repeat := range repeats {
		r.report.warn(base.at.atLine(repeat.Line), "repeats a key, and only the last one counts; keep one")
	}
	if err == nil {
		f.root = root
		return f
	}

	f.unreadable = true
	at, message := base.at, err.Error()
	if syntax, ok := errors.AsType[*yamldoc.Error](err); ok {
		at, message = at.atLine(syntax.Line), syntax.Message
		if base.secretLabel != "" && message != notJSON {
			message = "not valid YAML" + cmp.Or(yamldoc.LikelyCause(base.content, syntax.Line), ", or past the limits on nesting and aliases")
		}
	}
	if len(layers) > 0 {
		r.report.refuse(r.file, "cannot be merged into %s: %s; mend it, or replace it with override", at, message)
	} else if r.in.Format == v1alpha1.FormatPolicy || !errors.Is(err, errSeveralDocuments) {
		r.report.refuse(at, "%s", message)
	}
	return f
}

// merge returns what stands at a place once n is laid on below. It returns nil for nothing.
func (f *treeFile) merge(at location, below *yaml.Node, n *node) *yaml.Node {
	if is, removes := f.r.values.unset(at, n); is {
		if removes {
			f.r.conflicts.record(at, at.keys, "unset")
			return nil
		}
		return below
	}
	if !n.is('{') || treeForm(n) != "" {
		built, hidden, ok := f.build(at, n, false)
		if !ok || !f.r.conflicts.record(at, at.keys, flowText(built)) {
			return below
		}
		f.hidden[built] = hidden
		return built
	}

	if len(n.members) == 0 && len(n.nulls) > 0 {
		return below
	}
	f.r.conflicts.record(at, at.keys, "map")
	mapping := below
	if below == nil || below.Kind != yaml.MappingNode {
		mapping = &yaml.Node{Kind: yaml.MappingNode}
		f.hidden[mapping] = false
	}
	editMapping(mapping, n.keys(), false, func(key string, old *yaml.Node) *yaml.Node {
		return f.merge(at.key(key), old, n.get(key))
	})
	// Removing a key must not create the maps on the way to it.
	if mapping != below && len(mapping.Content) == 0 && len(n.members) > 0 {
		return below
	}
	return mapping
}

// editMapping replaces the value of each key by what edit returns. A nil value is an absent key.
func editMapping(mapping *yaml.Node, keys []string, quoteKeys bool, edit func(key string, old *yaml.Node) *yaml.Node) {
	values := make(map[string]int, len(mapping.Content)/2)
	for i := 0; i < len(mapping.Content); i += 2 {
		values[mapping.Content[i].Value] = i + 1
	}
	for _, key := range keys {
		if i, found := values[key]; !found {
			mapping.Content = append(mapping.Content, stringNode(key, quoteKeys), edit(key, nil))
		} else {
			mapping.Content[i] = edit(key, mapping.Content[i])
		}
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i+1] == nil {
			mapping.Content[i] = nil
		}
	}
	mapping.Content = slices.DeleteFunc(mapping.Content, func(n *yaml.Node) bool { return n == nil })
}

// treeForm is textForm for files in which "template" is an everyday key.
func treeForm(n *node) string {
	form := textForm(n)
	if form == "template" && (!n.get(form).is('"') || !n.get("values").is('{')) {
		return ""
	}
	return form
}

// build converts a value that replaces what lies below. Under {literal: …} it is plain, and no key is special.
func (f *treeFile) build(at location, n *node, plain bool) (built *yaml.Node, hidden, ok bool) {
	switch form := treeForm(n); {
	case n == nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}, false, true
	case plain || form == "":
	case form == "literal" && len(n.members) == 1:
		return f.build(at.key(form), n.get(form), true)
	default:
		value, ok := f.utf8Text(at, n)
		return stringNode(value.String(), true), value.secretLabel != "", ok
	}

	built, ok = &yaml.Node{}, true
	add := func(at location, n *node) {
		child, childHidden, childOK := f.build(at, n, plain)
		built.Content, hidden, ok = append(built.Content, child), hidden || childHidden, ok && childOK
	}
	switch n.kind {
	case '"':
		built = stringNode(n.text, false)
	case 't', 'f':
		built = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: n.text}
	case '0':
		built = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int"}
		if built.Value, ok = f.r.values.number(at, n.text); strings.Contains(built.Value, ".") {
			built.Tag = "!!float"
		}
	case '[':
		built.Kind = yaml.SequenceNode
		for i, item := range n.items {
			add(at.index(i), item)
		}
	case '{':
		built.Kind = yaml.MappingNode
		keys := n.keys()
		if plain {
			keys = slices.Sorted(slices.Values(append(keys, n.nulls...)))
		} else if n.get("unset") != nil {
			f.r.report.refuse(at, "a list is replaced as a whole, so nothing in it can be unset; leave the item out")
			ok = false
		}
		for _, key := range keys {
			built.Content = append(built.Content, stringNode(key, false))
			add(at.key(key), n.get(key))
		}
	}
	return built, hidden, ok
}

func (f *treeFile) utf8Text(at location, n *node) (textValue, bool) {
	value, ok := f.r.values.text(at, n, trimNewline)
	if ok && !utf8.ValidString(value.String()) {
		f.r.report.refuse(at, "%s is not UTF-8 text; put binary data in a file of its own, with override", value.describe())
		return textValue{}, false
	}
	return value, ok
}

func (f *treeFile) Bytes() []byte {
	if base := text.Decode(f.source.content); !f.edited && (len(base) > 0 || !f.json) {
		return base
	}
	root := f.root
	if root == nil {
		root = &yaml.Node{Kind: yaml.MappingNode}
	}
	write := writeJSON
	if !f.json {
		write = func(root *yaml.Node) ([]byte, error) { return writeYAML(f.source.content, root) }
	}
	content, err := write(root)
	if err != nil {
		// The library's message could quote a value.
		f.r.report.refuse(f.r.file, "the merged file cannot be written; give the whole file as override")
	}
	return content
}

// Settings is nil for a file that could not be read.
func (f *treeFile) Settings() format.Settings {
	if f.unreadable {
		return nil
	}
	settings := format.Settings{}
	var visit func(path string, n *yaml.Node, hidden bool)
	visit = func(path string, n *yaml.Node, hidden bool) {
		if own, set := f.hidden[n]; set {
			hidden = own
		}
		switch {
		case n.Kind == yaml.MappingNode && (len(n.Content) > 0 || path == "") && len(path) <= maxPathBytes:
			for i := 0; i < len(n.Content); i += 2 {
				visit(path+"."+pathKey(n.Content[i]), n.Content[i+1], hidden)
			}
		case path == "":
			settings[wholeContent] = format.Setting{Values: []string{flowText(n)}, Secret: hidden, Printable: true}
		default:
			settings[path[1:]] = format.Setting{Values: []string{flowText(n)}, Secret: hidden, Printable: true}
		}
	}
	if f.root != nil {
		visit("", f.root, f.source.secretLabel != "")
	}
	return settings
}

var bareKey = regexp.MustCompile(`^[\pL_/][^."]*$`)

// pathKey quotes a key only where it would be taken for two keys, or for one that is not text.
func pathKey(key *yaml.Node) string {
	if isString(key) && (!bareKey.MatchString(key.Value) || reservedWord.MatchString(key.Value)) {
		return fmt.Sprintf("%q", key.Value)
	}
	return printable(key.Value)
}

func (x treeSyntax) toConf(content []byte) ([]byte, error) {
	root, _, err := parseTree(content, x.json)
	switch {
	case errors.Is(err, errSeveralDocuments):
		return nil, nil
	case err != nil:
		return nil, err
	case root == nil:
		return []byte("{}"), nil
	}
	conf, _ := yamldoc.JSON("", root) // what JSON cannot hold becomes an override
	return conf, nil
}
