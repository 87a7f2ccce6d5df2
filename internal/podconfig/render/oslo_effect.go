package render

import (
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// This file finds the overrides that will do nothing.

// VariablePrefix starts the name of each environment variable that oslo.config reads.
const VariablePrefix = "OS_"

// VariableOption returns the option that a variable such as OS_DEFAULT__DEBUG sets.
func VariableOption(name string) (format.Key, bool) {
	rest, hasPrefix := strings.CutPrefix(name, VariablePrefix)
	section, option, hasBoth := strings.Cut(rest, "__")
	id := format.Key{Section: format.Oslo.SectionID(section), Name: strings.ToLower(option)}
	return id, hasPrefix && hasBoth && name == strings.ToUpper(name)
}

// otherFile is a file that the service reads along with the rendered one.
type otherFile struct {
	lineFile
	order ReadOrder
}

func (f *osloFile) readDropIns() []otherFile {
	var files []otherFile
	for _, dropIn := range f.r.in.DropIns {
		at := location{root: format.Printable(dropIn.Path)}
		files = append(files,
			otherFile{parseLineFile(format.Oslo, source{content: dropIn.Content, at: at}), dropIn.Order})
	}
	return files
}

// checkShadows warns of overrides that a variable or another file beats, under any of their names.
func (f *osloFile) checkShadows(others []otherFile) {
	variables := map[format.Key]string{}
	for _, name := range f.r.in.Variables {
		if id, ok := VariableOption(name); ok {
			variables[id] = name
		}
	}
	for _, t := range f.touched {
		id := f.id(t.section, t.key)
		if name := variables[id]; name != "" {
			f.r.report.warn(t.at, "has no effect, because the container sets %s; change that variable, with env", name)
		}
		names := append(f.oldNames(id), id)
		for _, other := range others {
			if slices.ContainsFunc(names, func(name format.Key) bool { return other.last(name) != nil }) {
				f.warnOfShadow(t, other)
			}
		}
	}
}

func (f *osloFile) warnOfShadow(t target, other otherFile) {
	id := f.id(t.section, t.key)
	option := f.option(id)
	repeats := option != nil && option.Repeats()
	var effect string
	switch {
	case other.order == MaybeLater && repeats:
		effect = "adds its values when its directory is read after this file"
	case other.order == MaybeLater:
		effect = "wins when its directory is read after this file"
	case repeats:
		effect = "adds its values"
	case other.order == Later:
		effect = "wins, because the container reads it after this file"
	case f.last(id) == nil:
		effect = "the container reads it too, so the option is not unset"
	default:
		return
	}
	f.r.report.warn(t.at, "%s also sets this, and %s; make the change in that file", other.base.at, effect)
}

var (
	debugOption     = format.Key{Section: format.DefaultSection, Name: "debug"}
	logConfigOption = format.Key{Section: format.DefaultSection, Name: "log_config_append"}
)

// checkDebug warns of debug where oslo.log takes its levels from a logging file.
func (f *osloFile) checkDebug(others []otherFile) {
	debug := f.last(debugOption)
	if debug == nil || debug.at.config.IsZero() || !isTrue(debug.Values[len(debug.Values)-1]) {
		return
	}
	logConfig := f.last(logConfigOption)
	own := logConfig != nil
	for _, other := range others {
		e := other.last(logConfigOption)
		if e != nil && (other.order != Earlier || !own) {
			logConfig = e
		}
	}
	if logConfig != nil && logConfig.Values[len(logConfig.Values)-1] != "" {
		f.r.report.warn(debug.at, "does not change the log level, because log_config_append is set (%s); "+
			"set the logger's level to DEBUG in the logging file that it names, or unset log_config_append", logConfig.at)
	}
}

func isTrue(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}
