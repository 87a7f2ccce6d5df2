package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/internal/text"
)

// Section sums up one section.
type Section struct {
	Name    string `json:"name"`
	Help    string `json:"help,omitzero"`
	Options int    `json:"options"`
}

// Option is an option, where it lives, and the --set path that sets it.
type Option struct {
	Section string `json:"section"`
	Path    string `json:"path"`
	*schema.Option
}

// Answer is either sections or options.
type Answer struct {
	Sections []Section `json:"sections,omitempty"`
	Options  []Option  `json:"options,omitempty"`

	// detailed is set if the options were asked for by name.
	detailed bool
	schema   *schema.Schema
}

// Guide answers questions about one schema.
type Guide struct {
	Schema *schema.Schema
	// File is the key under conf that paths are written for.
	File string
}

// fileFor returns the key under conf that the first of some PodConfigs to use a schema gives its file,
// or else the customary one, such as nova_conf.
func fileFor(schemaName string, specs []*v1alpha1.PodConfigSpec) string {
	for _, spec := range specs {
		for _, name := range slices.Sorted(maps.Keys(spec.Files)) {
			if spec.Files[name].Schema == schemaName {
				return name
			}
		}
	}
	return strings.NewReplacer("-", "_", ".", "_").Replace(schemaName) + "_conf"
}

// Answer searches for words within the section that query names or, given no words, explains query.
func (g Guide) Answer(query, words string) (Answer, error) {
	if words != "" {
		return g.search(words, query)
	}
	return g.explain(query)
}

// explain answers a query: nothing for the list of sections, SECTION for its options, or SECTION.OPTION for one
// option, by its present or its old name. An option's name alone, and its whole --set path, are understood too.
func (g Guide) explain(query string) (Answer, error) {
	// The keys at the top of a JSON Schema are its section "".
	if query == "" && g.Schema.Section("") == nil {
		return g.sections(), nil
	}
	// Section names may hold dots and option names do not, so the escapes of a --set path add nothing.
	query = strings.ReplaceAll(strings.TrimPrefix(query, render.SetPath(g.File)+"."), `\.`, ".")
	if section := g.Schema.Section(query); section != nil {
		return Answer{Options: g.filter(func(s *schema.Section, _ *schema.Option) bool { return s == section })}, nil
	}
	section, name := "", query
	dot := strings.LastIndexByte(query, '.')
	if dot >= 0 {
		section, name = schema.SectionName(query[:dot]), query[dot+1:]
		known := g.Schema.Section(query[:dot])
		if known != nil {
			section = schema.SectionName(known.Name)
		}
	}
	matches := func(key schema.Key) bool {
		return key.Name == name && (section == "" || schema.SectionName(key.Section) == section)
	}
	found := g.filter(func(s *schema.Section, o *schema.Option) bool {
		return matches(schema.Key{Section: s.Name, Name: o.Name})
	})
	if len(found) == 0 {
		found = g.filter(
			func(_ *schema.Section, o *schema.Option) bool { return slices.ContainsFunc(o.OldNames, matches) },
		)
	}
	if len(found) == 0 {
		return Answer{}, fmt.Errorf("schema %s has no section or option %q%s",
			g.Schema.Name(), query, g.hint(query, name))
	}
	return Answer{Options: found, detailed: true, schema: g.Schema}, nil
}

// search returns the options whose name, old names or help hold every word, whatever its case.
// Those with the words in their name come first. With a section, only its options are searched.
func (g Guide) search(words, section string) (Answer, error) {
	within := g.Schema.Section(section)
	if section != "" && within == nil {
		return Answer{}, fmt.Errorf("schema %s has no section %q%s", g.Schema.Name(), section, g.hint(section, section))
	}
	wanted := strings.Fields(strings.ToLower(words))
	holds := func(text string) bool {
		text = strings.ToLower(text)
		return !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) })
	}
	var byName, byHelp []Option
	for _, o := range g.filter(func(s *schema.Section, _ *schema.Option) bool { return section == "" || s == within }) {
		if name := o.Section + "." + o.Name; holds(name) {
			byName = append(byName, o)
		} else if holds(fmt.Sprintln(name, o.OldNames, o.Help)) {
			byHelp = append(byHelp, o)
		}
	}
	if len(byName)+len(byHelp) == 0 {
		return Answer{}, fmt.Errorf("no option of schema %s mentions %q", g.Schema.Name(), words)
	}
	return Answer{Options: append(byName, byHelp...)}, nil
}

func (g Guide) sections() Answer {
	var answer Answer
	for _, section := range g.Schema.Sections() {
		summary := Section{Name: section.Name, Help: section.Help, Options: len(section.Options)}
		answer.Sections = append(answer.Sections, summary)
	}
	return answer
}

func (g Guide) filter(keep func(*schema.Section, *schema.Option) bool) []Option {
	var options []Option
	for _, section := range g.Schema.Sections() {
		for _, option := range section.Options {
			if keep(section, option) {
				options = append(options,
					Option{Section: section.Name, Path: g.setPath(section, option), Option: option})
			}
		}
	}
	return options
}

// setPath returns an option's --set path. NAME stands for a key that the user chooses, or for a list's item.
func (g Guide) setPath(section *schema.Section, option *schema.Option) string {
	if !g.Schema.IsJSON() {
		return render.OptionPath(g.File, section.Name, option.Name)
	}
	var keys []string
	for _, step := range section.Path {
		switch step {
		case schema.AnyItem:
			keys = append(keys, "editList", "change", "NAME")
		case schema.AnyKey:
			keys = append(keys, "NAME")
		default:
			keys = append(keys, step)
		}
	}
	return render.SetPath(g.File, append(keys, option.Name)...)
}

// hint offers the nearest query or, failing that, the nearest option of any section.
func (g Guide) hint(query, name string) string {
	var queries, names []string
	for _, section := range g.Schema.Sections() {
		queries = append(queries, section.Name)
		for _, option := range section.Options {
			queries = append(queries, strings.TrimPrefix(section.Name+"."+option.Name, "."))
			names = append(names, option.Name)
		}
	}
	if hint := text.Hint(query, queries); hint != "" {
		return hint
	}
	if hint := text.Hint(name, names); hint != "" {
		return hint
	}
	return "; try --search"
}
