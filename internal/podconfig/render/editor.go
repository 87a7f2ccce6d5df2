package render

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// editor lays layers on a sectioned file.
type editor struct {
	*rendering
	*document
	// misc holds the lines that go at the end of each section once every option is set.
	misc []miscLines
	// cleared is the priority below which a section's misc lines are dropped.
	cleared map[string]int32
}

type miscLines struct {
	section string
	*document
}

// target is an option as a layer names it.
type target struct {
	at           location
	section, key string
}

// rules are what a format adds to the editor.
type rules interface {
	setOption(t target, v value)
	unsetOption(t target)
}

func (r *rendering) edit(x *dialect, base source) *editor {
	e := &editor{rendering: r, document: x.parse(base, ""), cleared: map[string]int32{}}
	for _, f := range e.faults {
		r.report.refuse(f.at, "%s", f.message)
	}
	return e
}

func (e *editor) merge(layers []layer, rules rules) {
	for _, l := range layers {
		if !e.isMap(l, "sections") {
			continue
		}
		// Removals go first, so that an option moved here by its old name is not removed with them.
		var open []string
		for _, key := range l.conf.keys() {
			if e.openSection(l.at.key(key), sectionName(key), l.conf.get(key)) {
				open = append(open, key)
			}
		}
		for _, key := range open {
			e.mergeSection(l.at.key(key), sectionName(key), l.conf.get(key), rules)
		}
	}
	for _, m := range e.misc {
		if floor, found := e.cleared[e.sectionID(m.section)]; !found || m.source.at.priority >= floor {
			e.appendMisc(m)
		}
	}
}

// sectionName gives the section that a key of conf.<file> stands for. Brackets give a name exactly.
func sectionName(key string) string {
	if strings.EqualFold(key, schema.DefaultSection) {
		return schema.DefaultSection
	}
	if len(key) > 2 && key[0] == '[' && key[len(key)-1] == ']' {
		return key[1 : len(key)-1]
	}
	return key
}

// openSection checks a section, and clears it if it has unset: true.
func (e *editor) openSection(at location, name string, n *node) bool {
	switch {
	case !n.is('{'):
		example := at
		example.keys = ".default" + at.keys
		e.report.refuse(at, "is %s, but a section belongs here; an option goes under its section, as in %s", n.kindName(), example)
		return false
	case !isPrintable(name) || trim(name) != name || strings.Contains(name, "]"):
		e.report.refuse(at, "cannot name a section; remove any ], control character and white space at its ends")
		return false
	case len(n.members) == 0 && len(n.nulls) > 0:
		return false
	}
	id, clears := e.sectionID(name), n.get("unset").is('t')
	if e.conflicts.record(at, "section "+id, fmt.Sprint(clears)) && clears {
		e.removeSection(name)
		e.cleared[id] = at.priority
	}
	if len(n.members) == 0 {
		e.section(at, name)
	}
	return true
}

func (e *editor) mergeSection(at location, section string, options *node, rules rules) {
	for _, key := range options.keys() {
		t, n := target{at.key(key), section, key}, options.get(key)
		switch {
		case key == "unset" && (n.is('t') || n.is('f')):
			continue
		case !isPrintable(key) || trim(key) != key || strings.ContainsAny(key, "=:") || isComment(key) || key[0] == '[':
			e.report.refuse(t.at, "cannot name an option: a name holds no = or :, and does not start with [, #, ; or white space")
			continue
		}
		switch is, removes := e.values.unset(t.at, n); {
		case is && !removes:
		case is && key == "misc":
			e.conflicts.record(t.at, "misc "+e.sectionID(section), "unset")
			e.cleared[e.sectionID(section)] = at.priority
		case is:
			rules.unsetOption(t)
		case key == "misc":
			e.readMisc(t, n)
		default:
			if v, ok := e.values.value(t.at, n); ok {
				rules.setOption(t, v)
			}
		}
	}
}

func (e *editor) unsetOption(t target) {
	id := e.id(t.section, t.key)
	if e.conflicts.record(t.at, optionName(id), "unset") {
		e.remove(id)
	}
}

// assign gives an option one line for each value. It returns nil if it refuses one.
func (e *editor) assign(t target, values ...textValue) *entry {
	set := &entry{id: e.id(t.section, t.key), key: t.key, at: t.at, secretLabel: join(values, "").secretLabel}
	for _, value := range values {
		raw, lines, err := e.encode(t.at, set.id, value)
		if err != nil {
			e.report.refuse(t.at, "%s %v", value.describe(), err)
			return nil
		}
		set.values = append(set.values, raw)
		set.lines = append(set.lines, strings.TrimSuffix(t.key+" = "+lines[0], " "))
		for _, line := range lines[1:] {
			set.lines = append(set.lines, strings.TrimRight("    "+line, " "))
		}
	}
	if e.conflicts.record(t.at, optionName(set.id), fmt.Sprintf("%q", set.values)) {
		e.set(t.section, set)
	}
	return set
}

func (e *editor) encode(at location, id schema.Key, value textValue) (raw string, lines []string, err error) {
	x := e.syntax(id)
	value, escape := x.resolve(value)
	if escape != "" {
		e.report.warn(at, "%s is no escape here, so the service reads both characters; {literal: …} gives any text exactly, without this warning", escape)
	}
	switch raw, err = x.write(value); {
	case err != nil:
	case !utf8.ValidString(raw):
		err = errors.New("is not UTF-8 text; put binary data in a file of its own, with override")
	case strings.Contains(raw, "\r"):
		err = errors.New("holds a carriage return, which would end the line; save it with Unix line ends")
	case strings.HasSuffix(raw, "\n"):
		err = errors.New("ends with an empty line, which cannot be read back; remove it")
	default:
		lines, err = e.spell(raw)
	}
	return raw, lines, err
}

// ownLine matches what was meant as a line of its own, and not as more of a value.
var ownLine = regexp.MustCompile(`^([#;]|\[[^\]]*\]$|[\w.-]+\s*=)`)

func (e *editor) readMisc(t target, n *node) {
	if !n.is('"') {
		e.report.refuse(t.at, "is %s; give the lines as text", n.kindName())
		return
	}
	e.conflicts.record(t.at, "misc "+e.sectionID(t.section), "lines")
	lines := e.parse(source{content: []byte(n.text), at: t.at}, t.section)
	for _, b := range lines.blocks[1:] {
		lines.fault(b.at.line, "opens another section; put its lines in that section's own misc")
	}
	for own := range lines.entries() {
		if slices.ContainsFunc(own.lines[1:], func(line string) bool { return ownLine.MatchString(trim(line)) }) {
			lines.fault(own.at.line, "would swallow the indented line below it; remove the indent, or set a value of several lines as an option")
		}
	}
	if len(lines.faults) == 0 && strings.IndexFunc(strings.TrimLeft(n.text, "\r\n"), isSpace) == 0 && trim(n.text) != "" {
		lines.fault(1, "is indented, so it would continue the value above it; remove the indent")
	}
	for _, f := range lines.faults {
		e.report.refuse(f.at, "%s", f.message)
	}
	// Two layers of one priority that give the same lines mean them once.
	if len(lines.faults) == 0 && trim(n.text) != "" && e.conflicts.record(t.at, fmt.Sprintf("lines %q %q", e.sectionID(t.section), n.text), "") {
		e.misc = append(e.misc, miscLines{t.section, lines})
	}
}

func (e *editor) appendMisc(m miscLines) {
	b := e.section(m.source.at, m.section)
	for added := range m.entries() {
		// Of these parsers only oslo.config is sure to take a key twice.
		if earlier := e.last(added.id); earlier != nil && e.dialect != osloDialect {
			e.report.refuse(added.at, "repeats %q from %s, and a repeated key is fatal in this format; set it as an option instead", added.key, earlier.at)
			continue
		}
		if unset := e.conflicts.latest[optionName(added.id)]; unset.value == "unset" && unset.at.priority > added.at.priority {
			e.report.warn(unset.at, "%s of %s still sets this, as misc comes last; unset that misc too", added.at, added.at.config)
		}
		added.misc = true
		e.addEntry(b, added)
	}
	if len(m.comments) > 0 {
		b.entries = append(b.entries, &entry{comments: m.comments, misc: true})
	}
}

// offerLiteral ends a message about a reference that may not have been meant as one.
func offerLiteral(e *entry, x *syntax, value textValue) string {
	switch {
	case e.at.line > 0:
		return fmt.Sprintf("write %s for a plain %s", x.escaped, x.mark)
	case e.secretLabel != "":
		return "if it is plain text, move it to the template's values"
	}
	return fmt.Sprintf("if it is plain text, write {literal: %s}", value.describe())
}

// describeReference names a reference, unless it is part of a hidden line. In a value
// that a layer gave, references are only ever found in the inline parts.
func describeReference(e *entry, reference segment) string {
	if e.secretLabel != "" && e.at.line > 0 {
		return "a reference in " + e.secretLabel
	}
	return printable(reference.text)
}
