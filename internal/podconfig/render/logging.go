package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// logLevels are Python's, and the TRACE that oslo.log adds.
var logLevels = []string{"CRITICAL", "FATAL", "ERROR", "WARNING", "WARN", "INFO", "DEBUG", "TRACE", "NOTSET"}

// loggingFile is a file for Python's logging.config.fileConfig.
type loggingFile struct{ plainFile }

// loggingKinds are the things that a logging file lists in [<kind>s], and describes in [<kind>_<name>].
var loggingKinds = []string{"logger", "handler", "formatter"}

func mergeLogging(e *editor, layers []layer) format.Document {
	f := loggingFile{plainFile{e}}
	f.mergeChecked(layers, f, f.flaws)
	if f.r.incomplete() || f.r.report.refused() {
		return f
	}
	for _, kind := range loggingKinds {
		if f.last(f.id(kind+"s", "keys")) == nil {
			f.r.report.warn(f.r.file, "the file has no keys in [%ss], without which it does not load; "+
				"add them, or give it a base", kind)
		}
	}
	f.checkUnlisted()
	return f
}

// checkUnlisted warns of the sections that a layer changes, and that Python never reads.
func (f loggingFile) checkUnlisted() {
	declared, warned := map[string]map[string]bool{}, map[string]bool{}
	for _, kind := range loggingKinds {
		f.declare(kind, declared)
	}
	for e := range f.entries() {
		kind, name, found := strings.Cut(e.ID.Section, "_")
		if !found || f.added[e.Entry] == nil || declared[kind] == nil || declared[kind][name] || warned[e.ID.Section] {
			continue
		}
		warned[e.ID.Section] = true
		f.r.report.warn(e.at, "has no effect, because [%ss] keys lacks %q; set %s to {editList: {append: [%[2]q]}}",
			kind, name, SetPath(e.at.file, kind+"s", "keys"))
	}
}

func (f loggingFile) setOption(t target, v value) {
	key := f.id(t.section, t.key).Name
	evaluated := strings.HasPrefix(t.section, "handler_") && (key == "args" || key == "kwargs")
	switch {
	case key == "propagate" && v.kind == kindBoolean:
		v.text = literal(map[string]string{"true": "1", "false": "0"}[v.text.String()])
	case evaluated && v.kind == kindList:
		f.r.report.refuse(t.at, `is a list, but this is evaluated as Python; give text such as "(sys.stdout,)"`)
		return
	case evaluated && len(v.text.segments) > 1 && slices.ContainsFunc(v.text.segments, endsPythonString):
		f.r.report.refuse(t.at, "a value of the template holds a quote, backslash or newline, "+
			"which Python would evaluate; keep the whole expression in the Secret")
		return
	}
	f.setValue(t, v, ",")
}

func endsPythonString(s format.Segment) bool {
	return s.Literal && strings.ContainsAny(s.Text, "'\"\\\n")
}

func (f loggingFile) flaws() []flaw {
	flaws := f.interpolationFlaws()
	declared := map[string]map[string]bool{}
	for _, kind := range loggingKinds {
		flaws = append(flaws, f.declare(kind, declared)...)
	}
	for e := range f.entries() {
		kind, name, _ := strings.Cut(e.ID.Section, "_")
		value, plain := f.plainValue(e)
		if !plain || kind != "logger" && kind != "handler" {
			continue
		}
		switch e.ID.Name {
		case "level":
			if !slices.Contains(logLevels, value) {
				message := describe(value, e.secretLabel) + " is not a level; use one of " +
					strings.Join(logLevels, ", ")
				flaws = append(flaws, flaw{e.ID, message, certain})
			}
		case "propagate":
			if _, err := strconv.Atoi(value); err != nil {
				message := describe(value, e.secretLabel) + " is not a number; use 1 or 0"
				flaws = append(flaws, flaw{e.ID, message, certain})
			}
		case "handlers", "formatter":
			// Python reads only the sections that keys lists.
			wanted := strings.TrimSuffix(e.ID.Name, "s")
			for _, used := range loggingNames(value) {
				if declared[kind][name] && declared[wanted] != nil && !declared[wanted][used] {
					message := fmt.Sprintf("%s is not among the keys of [%ss]; add it there",
						describe(used, e.secretLabel), wanted)
					flaws = append(flaws, flaw{id: e.ID, message: message})
				}
			}
		}
	}
	return flaws
}

// declare records the names that [<kind>s] lists, and finds those whose sections are wanting.
func (f loggingFile) declare(kind string, declared map[string]map[string]bool) (flaws []flaw) {
	keys := f.last(f.id(kind+"s", "keys"))
	if keys == nil {
		return nil
	}
	value, plain := f.plainValue(keys)
	if !plain {
		return nil
	}
	declared[kind] = map[string]bool{}
	for _, name := range loggingNames(value) {
		declared[kind][name] = true
		section, subject := kind+"_"+name, describe(name, keys.secretLabel)
		if !f.doc.HasSection(section) {
			message := fmt.Sprintf("%s names a %s that has no [%s_…] section; add the section", subject, kind, kind)
			flaws = append(flaws, flaw{id: keys.ID, message: message})
			continue
		}
		for _, key := range map[string][]string{"logger": {"handlers", "qualname"}, "handler": {"class"}}[kind] {
			if f.inherit(section, key) == nil && (name != "root" || key != "qualname") {
				message := fmt.Sprintf("%s names a %s whose section lacks %s; set it", subject, kind, key)
				flaws = append(flaws, flaw{id: keys.ID, message: message})
			}
		}
	}
	if kind == "logger" && !declared[kind]["root"] {
		flaws = append(flaws, flaw{keys.ID, "does not list root, which Python requires; add it", certain})
	}
	return flaws
}

func loggingNames(list string) []string {
	if list == "" {
		return nil
	}
	names := strings.Split(list, ",")
	for i, name := range names {
		names[i] = format.TrimSpace(name)
	}
	return names
}
