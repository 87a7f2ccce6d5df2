package effective

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// Configuration is what a program reads as a whole: one file or, for oslo.config, several and some variables.
type Configuration struct {
	// Paths are in the order in which they are read.
	Paths  []string        `json:"paths"`
	Format v1alpha1.Format `json:"format"`
	// Values are those that the query asks for.
	Values []Value `json:"values"`
	// Notes say what could not be seen or was left out.
	Notes []string `json:"notes,omitempty"`

	// SchemaName is the schema that the configs name, and Schema is nil unless that is at hand.
	SchemaName string         `json:"schema,omitzero"`
	Schema     *schema.Schema `json:"-"`
	// Sources has the settings of each file, and then of the variables, as they are written.
	Sources [][]Setting `json:"-"`
}

func (c *Configuration) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// Configurations returns what a container reads, for each file that Inlay gives it.
func (p *Pod) Configurations(container string) ([]*Configuration, error) {
	files := slices.DeleteFunc(slices.Clone(p.files), func(f *givenFile) bool { return !f.isIn(container) })
	return p.read(container, files)
}

func (p *Pod) read(container string, files []*givenFile) ([]*Configuration, error) {
	var all []*Configuration
	view := p.view(container)
	for _, f := range files {
		covers := func(c *Configuration) bool { return view != nil && slices.Contains(c.Paths, f.path) }
		if slices.ContainsFunc(all, covers) {
			continue
		}
		c := &Configuration{Paths: []string{f.path}, Format: f.format, SchemaName: f.schemaName, Schema: f.schema}
		if f.format != v1alpha1.FormatOslo || view == nil {
			c.addGiven(p, f)
		} else if err := p.readOslo(c, container, view); err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

func (c *Configuration) addGiven(p *Pod, f *givenFile) {
	if c.Format == v1alpha1.FormatOslo {
		f = f.asOslo()
	}
	settings, ok := p.settingsOf(f)
	switch {
	case !ok:
		c.note("%s cannot be listed as options; inlay render prints it whole", f.path)
	case f.atStart:
		c.note("the base of %s is read when the pod starts, so only what the configs set in it is known", f.path)
	case f.stored != nil && !f.hidden:
		c.note("an input of %s has changed since the pod got the file; inlay status says which", f.path)
	}
	c.SchemaName, c.Schema = cmp.Or(c.SchemaName, f.schemaName), cmp.Or(c.Schema, f.schema)
	c.Sources = append(c.Sources, settings)
}

// asOslo returns a file that oslo.config reads in that format, though it may have been given as raw text.
func (f *givenFile) asOslo() *givenFile {
	read := *f
	if f.planned != nil {
		read.planned = new(*f.planned)
		read.planned.Format = v1alpha1.FormatOslo
	}
	if f.stored != nil {
		read.stored = new(*f.stored)
		read.stored.Format = v1alpha1.FormatOslo
	}
	return &read
}

// option returns what the schema says about an option, or nil.
func (c *Configuration) option(key schema.Key) *schema.Option {
	if c.Schema == nil {
		return nil
	}
	return c.Schema.Section(key.Section).Option(key.Name)
}

// effective returns the settings that count.
func (c *Configuration) effective() []Setting {
	if c.Format == v1alpha1.FormatOslo {
		return c.mergeOslo()
	}
	return c.Sources[0]
}

// defaults returns the schema's options that nothing sets. Those within a list's items have no one value.
func (c *Configuration) defaults(set []Setting) []Setting {
	if c.Schema == nil {
		return nil
	}
	isSet := map[schema.Key]bool{}
	for _, s := range set {
		isSet[s.Key()] = true
	}
	var defaults []Setting
	for _, section := range c.Schema.Sections() {
		if slices.Contains(section.Path, schema.AnyItem) || slices.Contains(section.Path, schema.AnyKey) {
			continue
		}
		keys := section.Path
		if !c.Schema.IsJSON() {
			keys = []string{section.Name}
		}
		for _, option := range section.Options {
			key := schema.Key{Section: section.Name, Name: option.Name}
			if isSet[key] || c.Schema.IsJSON() && option.Default == nil {
				continue
			}
			s := newSetting(c.Schema.OptionName(key), append(slices.Clip(keys), option.Name), option.Default)
			s.Origin.Kind = FromDefault
			defaults = append(defaults, s)
		}
	}
	return defaults
}
