// Package schema owns what is known about a service's options: it imports
// oslo-config-generator's output into a ConfigSchema, loads one for look-up, and
// says whether oslo.config would accept a value.
package schema

import (
	"maps"
	"slices"
	"strings"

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
}

// Section is one group of options.
type Section struct {
	Name    string    `json:"name"`
	Help    string    `json:"help,omitzero"`
	Options []*Option `json:"options,omitempty"`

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
	// Mutable marks an option that the service reads again on SIGHUP. A schema imported by the first release marks none.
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

// Section finds a section whatever its case, "default" included. It returns nil if there is none.
func (s *Schema) Section(name string) *Section { return s.byName[strings.ToLower(name)] }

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

func index(name string, sections []*Section) *Schema {
	s := &Schema{
		name:     name,
		sections: sections,
		byName:   make(map[string]*Section, len(sections)),
		renamed:  map[Key][]Key{},
	}
	for _, section := range sections {
		s.byName[strings.ToLower(section.Name)] = section
		section.byName = make(map[string]*Option, len(section.Options))
		for _, option := range section.Options {
			section.byName[option.Name], option.section = option, section.Name
			for _, old := range option.OldNames {
				s.renamed[old] = append(s.renamed[old], Key{Section: section.Name, Name: option.Name})
			}
		}
	}
	return s
}
