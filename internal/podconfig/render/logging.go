package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

var loggingDialect = &dialect{
	scan:      scanINI,
	sectionID: unchanged,
	keyID:     strings.ToLower,
	syntax:    percentSyntax,
	spell:     spellINI,
	unique:    true,
}

// logLevels are Python's, and the TRACE that oslo.log adds.
var logLevels = []string{"CRITICAL", "FATAL", "ERROR", "WARNING", "WARN", "INFO", "DEBUG", "TRACE", "NOTSET"}

// loggingFile is a file for Python's logging.config.fileConfig.
type loggingFile struct{ iniFile }

func mergeLogging(r *rendering, base source, layers []layer) format.Document {
	f := loggingFile{iniFile{r.edit(loggingDialect, base)}}
	f.mergeChecked(layers, f, f.flaws)
	for _, kind := range []string{"loggers", "handlers", "formatters"} {
		if !f.incomplete() && f.last(f.id(kind, "keys")) == nil {
			f.report.warn(f.file, "the file has no keys in [%s], without which it does not load; add them, or give it a base", kind)
		}
	}
	return f
}

func (f loggingFile) setOption(t target, v value) {
	key := f.keyID(t.key)
	evaluated := strings.HasPrefix(t.section, "handler_") && (key == "args" || key == "kwargs")
	switch {
	case key == "propagate" && v.kind == kindBoolean:
		v.text = literal(map[string]string{"true": "1", "false": "0"}[v.text.String()])
	case evaluated && v.kind == kindList:
		f.report.refuse(t.at, `is a list, but this is evaluated as Python; give text such as "(sys.stdout,)"`)
		return
	case evaluated && len(v.text.segments) > 1 && slices.ContainsFunc(v.text.segments, endsPythonString):
		f.report.refuse(t.at, "a value of the template holds a quote, backslash or newline, which Python would evaluate; keep the whole expression in the Secret")
		return
	}
	f.setJoined(t, v, ",")
}

func endsPythonString(p segment) bool { return p.literal && strings.ContainsAny(p.text, "'\"\\\n") }

func (f loggingFile) flaws() []flaw {
	flaws := f.interpolationFlaws()
	declared := map[string]map[string]bool{}
	for _, kind := range []string{"logger", "handler", "formatter"} {
		flaws = append(flaws, f.declare(kind, declared)...)
	}
	for e := range f.entries() {
		kind, name, _ := strings.Cut(e.id.Section, "_")
		value, plain := f.plainValue(e)
		if !plain || kind != "logger" && kind != "handler" {
			continue
		}
		switch e.id.Name {
		case "level":
			if !slices.Contains(logLevels, value) {
				flaws = append(flaws, flaw{e.id, fmt.Sprintf("%s is not a level; use one of %s", describe(value, e.secretLabel), strings.Join(logLevels, ", ")), certain})
			}
		case "propagate":
			if _, err := strconv.Atoi(value); err != nil {
				flaws = append(flaws, flaw{e.id, describe(value, e.secretLabel) + " is not a number; use 1 or 0", certain})
			}
		case "handlers", "formatter":
			// Python reads only the sections that keys lists.
			wanted := strings.TrimSuffix(e.id.Name, "s")
			for _, used := range loggingNames(value) {
				if declared[kind][name] && declared[wanted] != nil && !declared[wanted][used] {
					flaws = append(flaws, flaw{id: e.id, message: fmt.Sprintf("%s is not among the keys of [%ss]; add it there", describe(used, e.secretLabel), wanted)})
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
		if !f.has(section) {
			flaws = append(flaws, flaw{id: keys.id, message: fmt.Sprintf("%s names a %s that has no [%s_…] section; add the section", subject, kind, kind)})
			continue
		}
		for _, key := range map[string][]string{"logger": {"handlers", "qualname"}, "handler": {"class"}}[kind] {
			if f.inherit(section, key) == nil && (name != "root" || key != "qualname") {
				flaws = append(flaws, flaw{id: keys.id, message: fmt.Sprintf("%s names a %s whose section lacks %s; set it", subject, kind, key)})
			}
		}
	}
	if kind == "logger" && !declared[kind]["root"] {
		flaws = append(flaws, flaw{keys.id, "does not list root, which Python requires; add it", certain})
	}
	return flaws
}

func loggingNames(list string) []string {
	if list == "" {
		return nil
	}
	names := strings.Split(list, ",")
	for i, name := range names {
		names[i] = trim(name)
	}
	return names
}
