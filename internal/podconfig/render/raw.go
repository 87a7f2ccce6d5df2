package render

import (
	"fmt"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// mergeRaw returns a file that has no options: its base, and then the layers' misc.
func mergeRaw(r *rendering, base source, layers []layer) []byte {
	var misc []textValue
	for _, l := range layers {
		switch {
		case l.conf.without(miscKey).setsNothing():
			misc = readRawMisc(r, l, misc)
		case l.conf.is('{'):
			r.report.refuse(l.at, "sets options, but the file is raw; set files.%s.format to one of %s, "+
				"change its text with %s, or give the whole file as %s",
				escapeKey(l.at.file), optionFormats, l.at.key(editsKey), l.at.key("override"))
		default:
			r.report.refuse(l.at, "is %s; give the file's content as %s", l.conf.kindName(), l.at.key("override"))
		}
	}
	if len(misc) > 0 && r.isText(r.file.key(miscKey), base) {
		content := string(base.content)
		lineEnd := format.LineEnd(content)
		base.content = []byte(endLine(content, lineEnd) + withLineEnd(join(misc, "\n").String()+"\n", lineEnd))
	}
	if r.in.Schema != nil && base.override {
		lineFormat(format.Oslo, mergeOslo).merge(r, base, nil)
	}
	return base.content
}

// readRawMisc returns the misc of the layers up to l, given that of those below it.
func readRawMisc(r *rendering, l layer, below []textValue) []textValue {
	at, n := l.at.key(miscKey), l.conf.get(miscKey)
	isUnset, removes := r.values.unset(at, n)
	switch {
	case removes:
		r.conflicts.record(at, miscKey, "unset")
		return nil
	case isUnset || n.setsNothing():
		return below
	}
	lines, ok := r.values.text(at, n, trimNewline)
	r.conflicts.record(at, miscKey, "lines")
	// Two layers of one priority that give the same lines mean them once.
	if !ok || lines.String() == "" || !r.conflicts.record(at, fmt.Sprintf("lines %q", lines), "") {
		return below
	}
	return append(below, lines)
}
