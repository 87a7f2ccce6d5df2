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

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/text"
)

// Import returns the JSON of a conf.<file> that, on an empty base, renders to a file with
// the same meaning as content. That is options where they can say it all, and otherwise an
// override. It fails for content that the format's parser would reject.
func Import(name v1alpha1.Format, content []byte) ([]byte, error) {
	if len(content) > MaxBytes {
		return nil, errors.New("the file is over the limit of 1 MiB; put it on a volume and use mounts")
	}
	if name == v1alpha1.FormatINI {
		name = INIFormat("", content)
	}
	var conf []byte
	var err error
	if row, found := fileFormats[name]; found {
		conf, err = row.toConf(content)
	}
	if err != nil {
		return nil, err
	}

	selfContained := conf != nil && len(Refs(podconfig.Key{}, conf)) == 0
	if selfContained && sameMeaning(name, content, renderImported(name, conf).Content) {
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
		message := strings.TrimPrefix(refusal.String(), SetPath("file", "override")+", ")
		faults = append(faults, errors.New(message))
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return conf, nil
}

// sameMeaning reports whether rendered sets what original does, and in the same order where that matters.
func sameMeaning(name v1alpha1.Format, original, rendered []byte) bool {
	syntax := fileFormats[name].syntax
	a, b := syntax.Parse(original), syntax.Parse(rendered)
	if x, ok := syntax.(*format.Dialect); ok && x.Ordered && !x.SameOrder(original, rendered) {
		return false
	}
	settings := a.Settings()
	return rendered != nil && settings != nil && sameValues(settings, b.Settings())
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

// linesToConf returns the options of a line-based file, or nil if it has more than options can say.
func linesToConf(doc *format.File) ([]byte, error) {
	var faults []error
	for _, problem := range doc.Problems[:min(len(doc.Problems), maxFindings)] {
		faults = append(faults, fmt.Errorf("line %d %s", problem.Line, problem.Message))
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}

	x := doc.Dialect
	sections, keys := map[string]map[string]jsontext.Value{}, map[string]string{"": "[]"}
	for _, id := range doc.SectionIDs() {
		blocks := doc.SectionBlocks(id)
		// A reader that is not known may take each repeat of a section for a thing of its own.
		if len(blocks) > 1 && x.Repeats == format.RepeatsUnreliable {
			return nil, nil
		}
		keys[id] = sectionKey(id, blocks[0].Name)
		sections[keys[id]] = map[string]jsontext.Value{}
	}
	for e := range doc.Options() {
		section := keys[e.ID.Section]
		if sections[section] == nil {
			sections[section] = map[string]jsontext.Value{}
		}
		entries := doc.Find(e.ID)
		if entries[0] == e {
			sections[section][e.Key] = importOption(x, entries)
		}
	}
	if x.Sections == format.SectionsNone {
		return marshal(sections["[]"]), nil
	}
	return marshal(sections), nil
}

func importOption(x *format.Dialect, entries []*format.Entry) jsontext.Value {
	values := make([]jsontext.Value, len(entries))
	for i, e := range entries {
		values[i] = importValue(x, e.ID, x.Decode(e.ID, e.Values[0]))
	}
	if len(values) == 1 {
		return values[0]
	}
	return marshal(map[string]jsontext.Value{"type": marshal("multistring"), "values": marshal(values)})
}

// sectionKey is the inverse of sectionName.
func sectionKey(id, name string) string {
	switch {
	case id == format.DefaultSection:
		return "default"
	case sectionName(name) != name || name == "override":
		return "[" + name + "]"
	}
	return name
}

func importValue(x *format.Dialect, id format.Key, v format.Value) jsontext.Value {
	if v.Kind == format.List {
		items := make([]jsontext.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = importValue(x, id, item)
		}
		return marshal(items)
	}

	// Text that looks like a number or a boolean becomes one, unless the format tells them apart.
	s := v.Text.String()
	typed := format.Value{Text: v.Text}
	n, err := strconv.ParseInt(s, 10, 53)
	if err == nil && strconv.FormatInt(n, 10) == s {
		typed.Kind = format.Number
	} else if s == "true" || s == "false" {
		typed.Kind = format.Boolean
	}
	want, _ := x.Encode(id, v)
	got, _ := x.Encode(id, typed)
	if typed.Kind != format.String && got.Value == want.Value {
		return jsontext.Value(s)
	}
	return importText(x.References(id), v.Text)
}

func importText(x *format.References, value format.Text) jsontext.Value {
	// Inline text will do if typing it finds the same references.
	s := value.String()
	typed, escape := x.Resolve(format.Inline(s))
	want, _ := x.Write(value)
	got, _ := x.Write(typed)
	if got == want && escape == "" {
		return marshal(s)
	}
	if len(value.References()) == 0 {
		return marshal(map[string]string{"literal": s})
	}
	template, values := "", map[string]string{}
	for _, segment := range value {
		if segment.Reference != "" || !strings.ContainsAny(segment.Text, x.Mark+`\{`) {
			template += segment.Text
			continue
		}
		name := "text" + strconv.Itoa(len(values)+1)
		template, values[name] = template+"{"+name+"}", segment.Text
	}
	return marshal(map[string]jsontext.Value{"template": marshal(template), "values": marshal(values)})
}
