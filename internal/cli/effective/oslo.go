package effective

import (
	"cmp"
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// readOslo reads all that oslo.config does in a container, starting from one of the files.
func (p *Pod) readOslo(c *Configuration, container string, view *plan.View) error {
	var err error
	var shown bool
	c.Paths, shown, err = view.ReadOrder(c.Paths[0])
	if err != nil {
		return err
	}
	if !shown && len(c.Paths) > 1 {
		c.note("the pod does not show in which order these are read, so the usual one is assumed")
	}

	c.Sources = nil
	for _, path := range c.Paths {
		i := slices.IndexFunc(p.files, func(f *givenFile) bool { return f.path == path && f.isIn(container) })
		if i >= 0 {
			c.addGiven(p, p.files[i])
			continue
		}
		mounted, err := view.Mounted(path)
		if err != nil {
			return err
		}
		c.addMounted(path, mounted)
	}

	variables, err := view.Variables(render.VariablePrefix)
	if err != nil {
		return err
	}
	c.addVariables(variables)
	return nil
}

func (c *Configuration) addMounted(path string, mounted plan.Base) {
	if mounted.Object == nil {
		c.note("%s is not in a Secret or ConfigMap at hand, so what it sets is not known", path)
		return
	}
	file := render.Stored(mounted.Content(), mounted.Secret())
	file.Format = v1alpha1.FormatOslo
	options, _ := file.Options()
	settings := make([]Setting, len(options))
	for i, option := range options {
		settings[i] = Setting{Option: option, Origin: Origin{Kind: FromFile, Path: path, Object: objectName(mounted)}}
	}
	c.Sources = append(c.Sources, settings)
}

func (c *Configuration) addVariables(variables map[string]plan.Variable) {
	var settings []Setting
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		key, isOption := render.VariableOption(name)
		if !isOption {
			continue
		}
		variable := variables[name]
		if variable.Unknown {
			variable.Value = "(known only in the pod)"
		}
		s := newSetting(format.SettingName(key), []string{key.Section, key.Name}, []string{variable.Value})
		s.Origin, s.Referenced = Origin{Kind: FromVariable, Variable: name}, variable.Secret
		settings = append(settings, s)
	}
	c.Sources = append(c.Sources, settings)
}

func newSetting(name string, keys, values []string) Setting {
	return Setting{Option: render.Option{Name: name, Setting: format.Setting{Keys: keys, Values: values}}}
}

// mergeOslo returns the settings that count. A later source wins, under any of an option's names.
// An option that repeats takes the values of every file.
func (c *Configuration) mergeOslo() []Setting {
	winners := map[schema.Key][]Setting{}
	for _, source := range c.Sources {
		for _, s := range c.underNewNames(source) {
			key, option := s.Key(), c.option(s.Key())
			s.Credential = s.Credential || option != nil && option.Secret
			if option != nil && option.Repeats() && s.Origin.Kind != FromVariable {
				winners[key] = append(winners[key], s)
				continue
			}
			if option != nil {
				s.Values = s.Values[len(s.Values)-1:]
			}
			for _, loser := range winners[key] {
				s.Beats = slices.Concat(s.Beats, []Origin{loser.Origin}, loser.Beats)
			}
			winners[key] = []Setting{s}
		}
	}

	var merged []Setting
	for _, key := range slices.SortedFunc(maps.Keys(winners), compareKeys) {
		merged = append(merged, winners[key]...)
	}
	return merged
}

// underNewNames returns one source's settings under the names of the options that read them.
// Those with an old name come first, since within one file the new name wins.
func (c *Configuration) underNewNames(source []Setting) []Setting {
	var renamed, direct []Setting
	for _, s := range source {
		var readers []schema.Key
		if c.Schema != nil {
			readers = c.Schema.Renamed(s.Key())
		}
		if len(readers) == 0 || c.option(s.Key()) != nil {
			direct = append(direct, s)
		}
		// oslo.config looks for no variable under an old name.
		if s.Origin.Kind == FromVariable {
			continue
		}
		for _, key := range readers {
			s.Name, s.Keys = format.SettingName(key), []string{key.Section, key.Name}
			renamed = append(renamed, s)
		}
	}
	return append(renamed, direct...)
}

func compareKeys(a, b schema.Key) int {
	return cmp.Or(schema.CompareSections(a.Section, b.Section), cmp.Compare(a.Name, b.Name))
}
