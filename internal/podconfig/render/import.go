package render

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/text"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// Import returns the JSON of a conf.<file> that, on an empty base, renders to a file with
// the same meaning as content. That is options where they can say it all, and otherwise an
// override. It fails for content that the format's parser would reject.
func Import(name v1alpha1.Format, content []byte) ([]byte, error) {
	if len(content) > MaxBytes {
		return nil, errors.New("the file is over the limit of 1 MiB; put it on a volume and use mounts")
	}
	var conf []byte
	var err error
	if row, found := fileFormats[name]; found {
		conf, err = row.toConf(content)
	}
	if err != nil {
		return nil, err
	}

	original := Stored(content, false).settingsAs(name)
	if again := renderImported(name, conf); conf != nil && again.Content != nil && len(Refs(conf)) == 0 && original != nil &&
		sameValues(original, Stored(again.Content, false).settingsAs(name)) {
		return conf, nil
	}

	if name != v1alpha1.FormatRaw {
		content = text.Decode(content)
	}
	override := marshal(map[string][]byte{"base64": content})
	if utf8.Valid(content) && !bytes.Contains(content, []byte{0}) {
		override = marshal(string(content))
	}
	conf = marshal(map[string]jsontext.Value{"override": override})
	var faults []error
	for _, refusal := range renderImported(name, conf).Findings.Refusals() {
		faults = append(faults, errors.New(strings.TrimPrefix(refusal.String(), SetPath("file", "override")+", ")))
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return conf, nil
}

func sameValues(a, b format.Settings) bool {
	return maps.EqualFunc(a, b, func(a, b format.Setting) bool { return slices.Equal(a.Values, b.Values) })
}

func renderImported(name v1alpha1.Format, conf []byte) Result {
	return File(Input{Format: name, Layers: []Layer{{File: "file", Conf: conf}}})
}

// marshal is only given maps, slices and strings that are valid UTF-8, so it cannot fail.
func marshal[T any](v T) jsontext.Value {
	data, _ := json.Marshal(v, json.Deterministic(true))
	return data
}

func (x *dialect) toConf(content []byte) ([]byte, error) {
	d := x.parse(source{content: content}, "")
	var faults []error
	for _, f := range d.faults[:min(len(d.faults), maxFindings)] {
		faults = append(faults, fmt.Errorf("line %d %s", f.at.line, f.message))
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}

	conf := map[string]map[string]jsontext.Value{}
	for id, blocks := range d.sections {
		// oslo.config merges repeated sections; another reader may take each for a thing of its own.
		if len(blocks) > 1 && x.loose {
			return nil, nil
		}
		conf[sectionKey(id, blocks[0].name)] = map[string]jsontext.Value{}
	}
	for id, entries := range d.options {
		var values []jsontext.Value
		for _, e := range entries {
			if _, _, assigns := cutAssignment(e.lines[0]); !assigns || id.Section == "" {
				return nil, nil
			}
			values = append(values, importValue(x.syntax(id), d.read(e)[0]))
		}
		value := values[0]
		if len(values) > 1 {
			value = marshal(map[string]jsontext.Value{"type": marshal("multistring"), "values": marshal(values)})
		}
		conf[sectionKey(id.Section, d.sections[id.Section][0].name)][entries[0].key] = value
	}
	return marshal(conf), nil
}

// sectionKey is the inverse of sectionName.
func sectionKey(id, name string) string {
	switch {
	case id == schema.DefaultSection:
		return "default"
	case sectionName(name) != name || name == "override":
		return "[" + name + "]"
	}
	return name
}

func importValue(x *syntax, value textValue) jsontext.Value {
	s := value.String()
	if n, err := strconv.ParseInt(s, 10, 53); s == "true" || s == "false" || err == nil && strconv.FormatInt(n, 10) == s {
		return jsontext.Value(s)
	}
	// Inline text will do if typing it finds the same references.
	typed, escape := x.resolve(inline(s))
	want, _ := x.write(value)
	if got, _ := x.write(typed); got == want && escape == "" {
		return marshal(s)
	}
	if len(value.references()) == 0 {
		return marshal(map[string]string{"literal": s})
	}
	template, values := "", map[string]string{}
	for _, p := range value.segments {
		if p.reference != "" || !strings.ContainsAny(p.text, x.mark+`\{`) {
			template += p.text
			continue
		}
		name := "text" + strconv.Itoa(len(values)+1)
		template, values[name] = template+"{"+name+"}", p.text
	}
	return marshal(map[string]jsontext.Value{"template": marshal(template), "values": marshal(values)})
}
