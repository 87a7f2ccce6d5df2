package render

import (
	"errors"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

var osloDialect = &dialect{
	scan:      scanOslo,
	sectionID: schema.SectionName,
	keyID:     unchanged,
	syntax:    func(schema.Key) *syntax { return dollars },
	spell:     spellOslo,
}

// scanOslo reads lines as oslo.config's iniparser does.
func scanOslo(d *document, lines []string) {
	continues := func(line string) bool { return trim(line) != "" && (line[0] == ' ' || line[0] == '\t') }
	for next := 0; next < len(lines); {
		first := next
		next++
		line := strings.TrimRightFunc(lines[first], isSpace)
		key, value, found := cutAssignment(line)
		switch {
		case line == "" || isComment(line):
			d.comments = append(d.comments, lines[first])
		case continues(line):
			d.scanFault(next, lines[first:next], "is indented, but there is no value above it to continue; remove the indent")
		case line[0] == '[' && (len(line) <= 2 || line[len(line)-1] != ']'):
			d.scanFault(next, lines[first:next], "is not a section header; write [name] with nothing after it")
		case line[0] == '[':
			d.scanHeader(next, line, line[1:len(line)-1])
		case !found || key == "":
			d.scanFault(next, lines[first:next], notAnAssignment)
		default:
			if isQuoted(value) {
				value = value[1:max(1, len(value)-1)]
			}
			values := []string{value}
			for ; next < len(lines) && continues(lines[next]); next++ {
				values = append(values, trim(lines[next]))
			}
			d.scanEntry(first+1, lines[first:next], key, strings.Join(values, "\n"))
		}
	}
}

// isQuoted reports whether oslo.config would take quotes off a value's first line.
func isQuoted(line string) bool {
	return line != "" && line[0] == line[len(line)-1] && (line[0] == '"' || line[0] == '\'')
}

func spellOslo(value string) ([]string, error) {
	lines := strings.Split(value, "\n")
	for _, line := range lines[1:] {
		if line == "" {
			return nil, errors.New("holds an empty line, which would end it; remove the line, or put the text in a file of its own")
		}
		if trim(line) != line {
			return nil, errors.New("has white space at an end of a later line, which oslo.config drops; remove it, or put the text in a file of its own")
		}
	}
	if trim(lines[0]) != lines[0] || isQuoted(lines[0]) {
		lines[0] = `"` + lines[0] + `"`
	}
	return lines, nil
}

// osloFile is a file for oslo.config, with what its schema says about it.
type osloFile struct {
	*editor
	// dynamic holds the sections that take another's options.
	dynamic map[string]*schema.Section
	// touched holds what the layers set or unset.
	touched []target
}

func mergeOslo(r *rendering, base source, layers []layer) format.Document {
	f := &osloFile{editor: r.edit(osloDialect, base)}
	dropIns := f.readDropIns()
	f.findDynamicSections(layers, dropIns)
	f.merge(layers, f)
	f.checkMisc()
	f.checkOldNames()
	f.checkShadows(dropIns)
	f.checkReferences()
	f.checkLines()
	return f
}

func (f *osloFile) setOption(t target, v value) {
	t, option := f.resolveName(t, "")
	if option == nil && v.kind == kindList && len(v.items) > 1 && f.repeated(f.id(t.section, t.key)) {
		f.report.refuse(v.at, "is a list, which would go on one line, but the file repeats this option; say which it takes, with {type: multistring, values: […]} or {type: csv, values: […]}")
		return
	}
	values, ok := f.optionLines(option, v)
	if !ok {
		return
	}
	if set := f.assign(t, values...); set != nil {
		f.checkValue(set, option)
		f.dropOldNames(set.id, option != nil && option.Repeats())
		f.touched = append(f.touched, t)
	}
}

// repeated reports whether the file so far has several lines for an option.
func (f *osloFile) repeated(id schema.Key) bool {
	entries := f.options[id]
	return len(entries) > 1 || len(entries) == 1 && len(entries[0].values) > 1
}

func (f *osloFile) unsetOption(t target) {
	// Removing a name that the base misspells, or that is deprecated, is no mistake.
	id := f.id(t.section, t.key)
	if f.option(id) == nil && f.last(id) == nil && !f.incomplete() {
		t, _ = f.resolveName(t, "")
		id = f.id(t.section, t.key)
	}
	f.editor.unsetOption(t)
	f.dropOldNames(id, true)
	f.touched = append(f.touched, t)
}

// optionLines gives a value the form that its option reads. option is nil if it is not known.
func (f *osloFile) optionLines(option *schema.Option, v value) ([]textValue, bool) {
	line := func(v value) (textValue, bool) { return f.optionLine(option, v) }
	repeats := option != nil && option.Repeats()
	dicts := option != nil && option.Type == schema.Dict && len(v.items) > 0 && v.items[0].kind == kindMap
	if v.kind == kindMultistring || v.kind == kindList && (repeats || dicts) {
		// The generator does not mark every option that repeats, so this cannot refuse.
		if option != nil && !repeats && len(v.items) > 1 {
			f.report.warn(v.at, "the schema does not say that this option repeats; if it does not, only the last value counts")
		}
		return f.values.lines(v, line)
	}
	single, ok := line(v)
	return []textValue{single}, ok
}

func (f *osloFile) optionLine(option *schema.Option, v value) (textValue, bool) {
	var kind schema.Type
	if option != nil {
		kind = option.Type
	}
	isText := kind == schema.String || kind == schema.Multi
	switch {
	case v.kind == kindMap && option == nil:
		f.report.warn(v.at, "is a map, and is written as key:value pairs, which only a dict option reads")
		return f.pairs(v)
	case v.kind == kindMap && kind == schema.Dict:
		return f.pairs(v)
	case v.kind == kindList && kind != schema.Multi || v.kind == kindCSV:
		list, ok := f.values.joined(v, ",")
		if option != nil && option.Bracketed() {
			list = join([]textValue{literal("["), list, literal("]")}, "")
		}
		return list, ok
	case v.kind == kindFraction && isText:
		f.report.refuse(v.at, "%s is a number, but the option takes text, and YAML drops the zero of 2.10; quote it", v.text)
		return textValue{}, false
	case v.kind == kindBoolean && isText:
		f.report.warn(v.at, "the option takes text and gets %q; YAML reads yes, no, on and off as booleans, so quote the word that you mean", v.text)
	case v.isScalar() && !v.text.segments[0].literal:
		// These parse without an error, into garbage.
		s := v.text.String()
		if kind == schema.List && !option.Bracketed() && strings.HasPrefix(s, "[") && strings.HasSuffix(s, "]") ||
			kind == schema.Dict && strings.HasPrefix(s, "{") {
			f.report.refuse(v.at, `%s is text, so its brackets would become part of the items; give a YAML list or map, "" for an empty one, or {literal: …} if the option needs brackets`, v.text.describe())
			return textValue{}, false
		}
	}
	return f.values.scalar(v)
}

// pairs writes a map as k:v,k:v.
func (f *osloFile) pairs(v value) (textValue, bool) {
	pairs, ok := make([]textValue, len(v.items)), true
	for i, item := range v.items {
		key, s := v.keys[i], item.text.String()
		switch {
		case key == "" || trim(key) != key || strings.ContainsAny(key, ":,"):
			f.report.refuse(item.at, "cannot be a key of a dict, which holds no colon or comma and has no white space at its ends")
			ok = false
		case trim(s) != s || strings.Contains(s, ","):
			f.report.refuse(item.at, "%s cannot be a value of a dict, which holds no comma and has no white space at its ends", item.text.describe())
			ok = false
		}
		pairs[i] = join([]textValue{literal(key), item.text}, ":")
	}
	return join(pairs, ","), ok
}
