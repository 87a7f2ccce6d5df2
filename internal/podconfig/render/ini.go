package render

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// iniDialect is Python's configparser without interpolation. It lets a base
// have the repeated and bare keys that uWSGI and MySQL read.
var iniDialect = &dialect{
	scan:      scanINI,
	sectionID: unchanged,
	keyID:     strings.ToLower,
	syntax:    func(schema.Key) *syntax { return nil },
	spell:     spellINI,
	loose:     true,
}

// scanINI reads lines as configparser does. It takes the indent off keys and
// headers, which would otherwise continue a value that is added above them.
func scanINI(d *document, lines []string) {
	for next := 0; next < len(lines); {
		first := next
		next++
		line := trim(lines[first])
		if line == "" || isComment(line) {
			d.comments = append(d.comments, line)
			continue
		}
		if end := strings.LastIndexByte(line, ']'); line[0] == '[' && end > 1 {
			d.scanHeader(next, line, line[1:end])
			continue
		}

		key, value, found := cutAssignment(line)
		next = endOfValue(lines, first)
		own, values := append([]string{line}, lines[first+1:next]...), []string{value}
		for _, more := range own[1:] {
			if more = trim(more); !isComment(more) {
				values = append(values, more)
			}
		}
		if key == "" || !found && !d.loose {
			d.scanFault(first+1, own, notAnAssignment)
		} else {
			d.scanEntry(first+1, own, key, strings.Join(values, "\n"))
		}
	}
}

// endOfValue returns the index just past the last line that continues the one at first.
func endOfValue(lines []string, first int) int {
	indent := func(line string) int {
		return utf8.RuneCountInString(line[:len(line)-len(strings.TrimLeftFunc(line, isSpace))])
	}
	end, own := first+1, indent(lines[first])
	for i := end; i < len(lines); i++ {
		if line := trim(lines[i]); line == "" || isComment(line) {
			continue
		}
		if indent(lines[i]) <= own {
			break
		}
		end = i + 1
	}
	return end
}

func spellINI(value string) ([]string, error) {
	lines := strings.Split(value, "\n")
	switch {
	case slices.ContainsFunc(lines, func(line string) bool { return trim(line) != line }):
		return nil, errors.New("has white space at an end of a line, which the parser drops; remove it")
	case slices.ContainsFunc(lines[1:], isComment):
		return nil, errors.New("has a later line that starts with # or ;, which the parser drops as a comment; join it to the line above")
	}
	return lines, nil
}

// iniFile is a plain ini file, and the common part of paste and logging files.
type iniFile struct{ *editor }

func mergeINI(r *rendering, base source, layers []layer) format.Document {
	f := iniFile{r.edit(iniDialect, base)}
	// In files such as AWS's credentials, [default] is an ordinary section, which would beat the override.
	for _, l := range layers {
		if !l.conf.get("default").setsNothing() && f.has("default") && !f.has(schema.DefaultSection) {
			r.report.refuse(l.at.key("default"), `means [DEFAULT], but the file has a section [default]; write "[default]" for that one, or DEFAULT for the other`)
		}
	}
	f.merge(layers, f)
	return f
}

func (f iniFile) setOption(t target, v value) { f.setJoined(t, v, ",") }

func (f iniFile) setJoined(t target, v value, separator string) {
	values, ok := make([]textValue, 1), false
	switch {
	case v.kind == kindMultistring && f.unique && len(v.items) > 1:
		f.report.refuse(t.at, "a repeated key is fatal in this format; give a plain list")
	case v.kind == kindMultistring:
		values, ok = f.values.lines(v, f.values.scalar)
	case v.kind == kindCSV:
		values[0], ok = f.values.joined(v, ",")
	case v.kind == kindList:
		values[0], ok = f.values.joined(v, separator)
	default:
		values[0], ok = f.values.scalar(v)
	}
	if ok {
		f.assign(t, values...)
	}
}
