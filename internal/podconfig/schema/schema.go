package schema

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// DefaultSection is the only spelling that reaches oslo.config's default group.
const DefaultSection = "DEFAULT"

// Schema describes one service's options. It and all that it hands out are
// read-only, and so safe for concurrent use.
type Schema struct {
	name     string
	data     []byte
	sections []*Section
	byName   map[string]*Section
	renamed  map[Key][]Key
	// json is set for a JSON Schema.
	json *jsonschema.Schema
}

// Section is one group of options.
type Section struct {
	Name    string    `json:"name"`
	Help    string    `json:"help,omitzero"`
	Options []*Option `json:"options,omitempty"`
	// Path leads to a JSON Schema's map, through keys, AnyItem and AnyKey.
	Path []string `json:"-"`

	byName map[string]*Option
}

// Key names an option.
type Key = format.Key

// Option is one setting.
type Option struct {
	// Name is the spelling that works in a file.
	Name string `json:"name"`
	Type Type   `json:"type"`
	Help string `json:"help,omitzero"`
	// Default is the default as a file would hold it: one item a line, and none if there is no default.
	Default []string `json:"default,omitempty"`
	// Min and Max are inclusive decimal bounds, or empty.
	Min     string   `json:"min,omitzero"`
	Max     string   `json:"max,omitzero"`
	Choices []Choice `json:"choices,omitempty"`
	// Secret marks a value that the service keeps out of its logs.
	Secret bool `json:"secret,omitzero"`
	// Mutable marks an option that the service reads again on SIGHUP.
	Mutable bool `json:"mutable,omitzero"`
	// Deprecated marks an option that is due for removal.
	Deprecated       bool   `json:"deprecated,omitzero"`
	DeprecatedSince  string `json:"deprecatedSince,omitzero"`
	DeprecatedReason string `json:"deprecatedReason,omitzero"`
	// OldNames are earlier names that the service still reads.
	OldNames []Key `json:"oldNames,omitempty"`

	section string
}

// Choice is one of the values that an option allows.
type Choice struct {
	Value string `json:"value"`
	Help  string `json:"help,omitzero"`
}

// Type is an option's type. One that is not listed here takes any text.
type Type string

// The types of oslo.config.
const (
	String      Type = "string"
	Boolean     Type = "boolean"
	Integer     Type = "integer"
	Float       Type = "floating point"
	Port        Type = "port"
	List        Type = "list"
	Dict        Type = "dict"
	Multi       Type = "multi valued"
	URI         Type = "uri"
	IPAddress   Type = "IP address"
	Hostname    Type = "hostname"
	HostAddress Type = "host address"
	HostDomain  Type = "host domain"
)

// Name returns the name of the ConfigSchema.
func (s *Schema) Name() string { return s.name }

// Data returns the spec.data of the ConfigSchema.
func (s *Schema) Data() []byte { return s.data }

// Sections returns every section: DEFAULT first, and the rest by name.
func (s *Schema) Sections() []*Section { return s.sections }

// Section returns nil if there is none of that name. It finds an oslo section whatever its case, "default" included.
func (s *Schema) Section(name string) *Section { return s.byName[s.fold(name)] }

func (s *Schema) fold(section string) string {
	if s.IsJSON() {
		return section
	}
	return strings.ToLower(section)
}

// options yields every option that the schema lists.
func (s *Schema) options() iter.Seq2[Key, *Option] {
	return func(yield func(Key, *Option) bool) {
		for _, section := range s.sections {
			for _, option := range section.Options {
				if !yield(Key{Section: section.Name, Name: option.Name}, option) {
					return
				}
			}
		}
	}
}

// OptionName returns the usual way to write an option's name: "[section] name", or a JSON Schema's dotted path.
func (s *Schema) OptionName(key Key) string {
	if s.IsJSON() {
		return strings.TrimPrefix(key.Section+"."+key.Name, ".")
	}
	return key.String()
}

// KnowsMutable reports whether the schema marks any option as mutable. Every service has some,
// so a schema that marks none was imported before the flag was kept.
func (s *Schema) KnowsMutable() bool {
	for _, option := range s.options() {
		if option.Mutable {
			return true
		}
	}
	return false
}

// Renamed returns the options that still read the old name.
func (s *Schema) Renamed(old Key) []Key { return s.renamed[old] }

// Option returns the option of that name. It returns nil if there is none, or if s is nil.
func (s *Section) Option(name string) *Option {
	if s == nil {
		return nil
	}
	if option := s.byName[name]; option != nil {
		return option
	}
	return s.pluginOptions()[name]
}

// Names returns every name that Option finds, in no fixed order.
func (s *Section) Names() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(s.byName)), maps.Keys(s.pluginOptions()))
}

// SectionName returns the form in which oslo.config compares the name in a section header.
func SectionName(header string) string {
	if header == DefaultSection {
		return header
	}
	return strings.ToLower(header)
}

// index builds the schema's look-up tables.
func (s *Schema) index() {
	s.byName = make(map[string]*Section, len(s.sections))
	s.renamed = map[Key][]Key{}
	for _, section := range s.sections {
		s.byName[s.fold(section.Name)] = section
		section.byName = make(map[string]*Option, len(section.Options))
		for _, option := range section.Options {
			section.byName[option.Name], option.section = option, section.Name
			for _, old := range option.OldNames {
				s.renamed[old] = append(s.renamed[old], Key{Section: section.Name, Name: option.Name})
			}
		}
	}
}
