package schema

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// generated is the part of oslo-config-generator's output that Inlay keeps.
type generated struct {
	Options map[string]struct {
		Help string            `json:"help"`
		Opts []generatedOption `json:"opts"`
	} `json:"options"`
}

type generatedOption struct {
	Dest             string             `json:"dest"`
	Type             string             `json:"type"`
	Help             string             `json:"help"`
	Default          jsontext.Value     `json:"default"`
	SampleDefault    jsontext.Value     `json:"sample_default"`
	Min              jsontext.Value     `json:"min"`
	Max              jsontext.Value     `json:"max"`
	Choices          [][]jsontext.Value `json:"choices"`
	Secret           bool               `json:"secret"`
	Mutable          bool               `json:"mutable"`
	Deprecated       bool               `json:"deprecated_for_removal"`
	DeprecatedSince  jsontext.Value     `json:"deprecated_since"`
	DeprecatedReason string             `json:"deprecated_reason"`
	DeprecatedOpts   []struct {
		Group string `json:"group"`
		Name  string `json:"name"`
	} `json:"deprecated_opts"`
}

const topKey = `(deprecated_options|generator_options|options)`

var (
	// With a terminal or 2>&1, kubectl's notices and Python's warnings surround the document.
	documentStart = regexp.MustCompile(`(?m)^(\{\s*"` + topKey + `"|` + topKey + `:)`)
	yamlEnd       = regexp.MustCompile(
		`(?m)^(command terminated with exit code|Connection to \S+ closed|pod "\S+" deleted)`)
)

// decodeGenerated reads the generator's document, which starts at an offset.
func decodeGenerated(output []byte, start int) (generated, error) {
	var doc generated
	document := output[start:]
	if document[0] != '{' {
		end := yamlEnd.FindIndex(document)
		if end != nil {
			document = document[:end[0]]
		}
		// Blank lines stand in for what was skipped, so that errors give the right line.
		skipped := bytes.Repeat([]byte("\n"), bytes.Count(output[:start], []byte("\n")))
		var err error
		document, err = yamlToJSON(append(skipped, document...))
		if err != nil {
			return doc, fmt.Errorf("the generator's output cannot be read: %w", err)
		}
	}
	if err := json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(document)), &doc); err != nil {
		return doc, fmt.Errorf("the generator's output is cut short or damaged: %w", err)
	}
	return doc, nil
}

func yamlToJSON(document []byte) ([]byte, error) {
	root, err := yamldoc.ParseOne("", document)
	if err != nil || root == nil {
		return nil, err
	}
	keepLetters(root)
	return yamldoc.JSON("", root)
}

// keepLetters quotes y and n, which PyYAML leaves plain and Kubernetes' YAML reads as booleans.
func keepLetters(n *yaml.Node) {
	if strings.EqualFold(n.Value, "y") || strings.EqualFold(n.Value, "n") {
		n.Style |= yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		keepLetters(child)
	}
}

func (g generated) sections() []*Section {
	byName := map[string]*Section{}
	seen := map[Key]bool{}
	for _, header := range slices.Sorted(maps.Keys(g.Options)) {
		group, name := g.Options[header], SectionName(header)
		for _, opt := range group.Opts {
			// Namespaces overlap, so an option can be listed twice.
			key := Key{Section: name, Name: opt.Dest}
			if seen[key] {
				continue
			}
			seen[key] = true
			if byName[name] == nil {
				byName[name] = &Section{Name: name, Help: strings.TrimSpace(group.Help)}
			}
			byName[name].Options = append(byName[name].Options, opt.option(name))
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *Section) int { return CompareSections(a.Name, b.Name) })
}

// CompareSections orders section names: DEFAULT first, and the rest by name.
func CompareSections(a, b string) int {
	switch {
	case a == b:
		return 0
	case a == DefaultSection:
		return -1
	case b == DefaultSection:
		return 1
	}
	return strings.Compare(a, b)
}

func (g generatedOption) option(section string) *Option {
	option := &Option{
		Name:             g.Dest,
		Type:             Type(strings.TrimSuffix(g.Type, " value")),
		Help:             strings.TrimSpace(g.Help),
		Min:              fileText(g.Min),
		Max:              fileText(g.Max),
		Secret:           g.Secret,
		Mutable:          g.Mutable,
		Deprecated:       g.Deprecated,
		DeprecatedSince:  fileText(g.DeprecatedSince),
		DeprecatedReason: strings.TrimSpace(g.DeprecatedReason),
	}
	// The default can describe the machine that ran the generator; the sample never does.
	value := g.SampleDefault
	if isNull(value) {
		value = g.Default
	}
	switch {
	case option.Type == Multi && value.Kind() == '[':
		option.Default = itemTexts(value)
	case !isNull(value):
		option.Default = []string{fileText(value)}
	}
	for _, pair := range g.Choices {
		// No text in a file reads as None, so that choice is made by leaving the option out.
		if len(pair) == 2 && !isNull(pair[0]) {
			choice := Choice{Value: fileText(pair[0]), Help: strings.TrimSpace(fileText(pair[1]))}
			option.Choices = append(option.Choices, choice)
		}
	}
	for _, old := range g.DeprecatedOpts {
		key := Key{Section: SectionName(cmp.Or(old.Group, section))}
		key.Name = strings.ReplaceAll(cmp.Or(old.Name, g.Dest), "-", "_")
		if key != (Key{Section: section, Name: g.Dest}) && !slices.Contains(option.OldNames, key) {
			option.OldNames = append(option.OldNames, key)
		}
	}
	return option
}

func isNull(value jsontext.Value) bool { return len(value) == 0 || value.Kind() == 'n' }

// fileText writes a value as a config file would hold it. The decoder has
// already checked the value, so unmarshalling it by its kind cannot fail.
func fileText(value jsontext.Value) string {
	switch value.Kind() {
	case 'n':
		return ""
	case '"':
		var unquoted string
		_ = json.Unmarshal(value, &unquoted)
		return unquoted
	case '[':
		return strings.Join(itemTexts(value), ",")
	case '{':
		var members map[string]jsontext.Value
		_ = json.Unmarshal(value, &members)
		var pairs []string
		for _, key := range slices.Sorted(maps.Keys(members)) {
			pairs = append(pairs, key+":"+fileText(members[key]))
		}
		return strings.Join(pairs, ",")
	case '0':
		// YAML and JSON output must give one schema, and 20.0 is an integer option's default too.
		return strings.TrimSuffix(string(value), ".0")
	}
	return string(value)
}

func itemTexts(list jsontext.Value) []string {
	var items []jsontext.Value
	_ = json.Unmarshal(list, &items)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fileText(item)
	}
	return texts
}
