package importer

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli/setflag"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/text"
	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// members is one level of a JSON object. What lies below stays as it was written, numbers included.
type members = map[string]jsontext.Value

// membersOf returns nil for anything but an object.
func membersOf(value jsontext.Value) members {
	var m members
	if json.Unmarshal(value, &m) != nil {
		return nil
	}
	return m
}

// Values is the conf of a chart's values files.
type Values struct{ conf jsontext.Value }

// Merge lays a values file on those before it, as Helm does.
func (v *Values) Merge(file string, data []byte) error {
	root, err := yamldoc.ParseOne(file, data)
	if err != nil {
		return err
	}
	node := yamldoc.Get(root, "conf")
	if len(yamldoc.Pairs(node)) == 0 {
		return nil
	}
	conf, err := yamldoc.JSON(file, node)
	if err == nil && v.conf != nil {
		conf, err = jsonpatch.MergePatch(v.conf, conf)
	}
	v.conf = conf
	return err
}

// Entries returns the keys under conf.
func (v *Values) Entries() []string { return slices.Sorted(maps.Keys(membersOf(v.conf))) }

// entry returns what lies at a dotted path under conf.
func (v *Values) entry(path string) (jsontext.Value, error) {
	value := v.conf
	for _, step := range setflag.Steps(strings.TrimPrefix(path, "conf.")) {
		level := membersOf(value)
		value = level[step.Key]
		if value == nil {
			hint := text.Hint(step.Key, slices.Collect(maps.Keys(level)))
			return nil, fmt.Errorf("the values have no such entry under conf%s", hint)
		}
	}
	return value, nil
}

var helmTemplate = regexp.MustCompile(`(?s)\{\{.*\}\}`)

// AddValues adds the entry at a dotted path under conf. A map is laid on the file that pods mount at target,
// so that the options which the chart computes stay. Text replaces that file.
// Each of the chart's overrides that sets the entry for some nodes gets a PodConfig of its own.
func (im *Importer) AddValues(target string, values *Values, entry string) error {
	overrides, err := values.nodeOverrides()
	if err != nil {
		return err
	}
	overrides = slices.DeleteFunc(overrides, func(o nodeOverride) bool { return !o.sets(entry) })
	value, err := values.entry(entry)
	if err != nil && len(overrides) == 0 {
		return err
	}
	if err != nil {
		value = jsontext.Value("{}")
	}
	key, file, guessed, err := im.describe(target)
	if err != nil {
		return err
	}
	if guessed && value.Kind() == '"' {
		file.Format = v1alpha1.FormatRaw
	}
	conf, err := im.convert(key, file, value)
	if err != nil {
		return err
	}
	put(im.spec, key, file, conf)
	for _, override := range overrides {
		if err := im.addOverride(override, key, file, entry); err != nil {
			return fmt.Errorf("%s: %w", override.path, err)
		}
	}
	return nil
}

// convert returns the conf for an entry of the values, or the reasons for which Inlay would refuse it.
func (im *Importer) convert(key string, file v1alpha1.File, value jsontext.Value) (jsontext.Value, error) {
	var err error
	switch kind := value.Kind(); {
	case kind == 'n':
		return nil, errors.New("it is null, so there is nothing to import")
	case kind == '"' && helmTemplate.Match(value):
		return nil, errors.New("it holds a Helm template, which only the chart can fill in; " +
			"import the rendered file instead")
	case kind == '"':
		value, err = json.Marshal(members{"override": value})
	case kind != '{':
		return nil, errors.New("it is neither text nor a map of options, so it is not a file")
	case file.Format == v1alpha1.FormatRaw:
		return nil, fmt.Errorf("the file's name does not tell how to write its options; add --format %s=FORMAT", key)
	case render.HasSections(file.Format):
		value, err = im.withoutPlaceholders(key, file.Format, membersOf(value))
	}
	if err != nil {
		return nil, err
	}

	conf, err := im.moveCredentials(key, file.Format, value)
	if errors.Is(err, errEntangled) {
		return nil, fmt.Errorf(`%w; if it is all plain text, write it in the values as {literal: "…"}`, err)
	} else if err != nil {
		return nil, err
	}
	return conf, im.render(key, file, conf, true).Findings.Err()
}

// withoutPlaceholders drops what a chart leaves for its templates to fill in: nulls and, in an oslo file, empty text.
// Laid on the chart's file, an empty connection would wipe out the real one.
func (im *Importer) withoutPlaceholders(key string, format v1alpha1.Format, sections members) (jsontext.Value, error) {
	kept := map[string]members{}
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		options := membersOf(sections[section])
		if options == nil && sections[section].Kind() != 'n' {
			return nil, fmt.Errorf("%q is not a section of options; name an entry that holds one file", section)
		}
		if section == "DEFAULT" {
			section = "default"
		}
		for _, name := range slices.Sorted(maps.Keys(options)) {
			switch value := options[name]; {
			case value.Kind() == 'n':
			case string(value) == `""` && format == v1alpha1.FormatOslo:
				const note = " is empty, which charts use as a placeholder, and was left out"
				im.Notes = append(im.Notes, render.SetPath(key, section, name)+note)
			case kept[section] == nil:
				kept[section] = members{name: value}
			default:
				kept[section][name] = value
			}
		}
	}
	return json.Marshal(kept, json.Deterministic(true))
}
