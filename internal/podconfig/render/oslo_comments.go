package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

const commentWidth = 78

func commentLevel(in Input) v1alpha1.Comments {
	if in.Schema == nil {
		return cmp.Or(in.Comments, v1alpha1.CommentsNone)
	}
	return cmp.Or(in.Comments, v1alpha1.CommentsAll)
}

// Bytes lays the file out by section, with each option under its help. Moving
// lines is safe because oslo.config minds their order only within one option.
func (f *osloFile) Bytes() []byte {
	if commentLevel(f.in) == v1alpha1.CommentsNone || len(f.faults) > 0 {
		return f.document.Bytes()
	}
	names := slices.Collect(maps.Keys(f.sections))
	if f.in.Schema != nil && commentLevel(f.in) == v1alpha1.CommentsAll {
		for _, section := range f.in.Schema.Sections() {
			names = append(names, section.Name)
		}
	}
	slices.SortFunc(names, schema.CompareSections)

	var out []byte
	for _, name := range slices.Compact(names) {
		if len(out) > 0 {
			out = append(out, "\n\n"...)
		}
		out = f.appendSection(out, name)
	}
	return appendKept(out, f.comments)
}

func (f *osloFile) appendSection(out []byte, name string) []byte {
	blocks, model := f.sections[name], f.model(name)
	header := "[" + name + "]"
	for _, b := range blocks {
		out, header = appendKept(out, b.comments), b.header
	}
	out = appendLines(out, header)

	placed := map[*entry]bool{}
	if model != nil {
		// A backend takes hundreds of options, which its model section already lists.
		all := commentLevel(f.in) == v1alpha1.CommentsAll && model.Name == name
		if all {
			out = appendComment(out, model.Help)
		}
		for _, option := range model.Options {
			entries := f.options[schema.Key{Section: name, Name: option.Name}]
			if !all && len(entries) == 0 {
				continue
			}
			file := f.file.file
			if len(entries) > 0 {
				file = f.fileKey(entries[0].at)
			}
			out = appendHelp(append(out, '\n'), option, OptionPath(file, name, option.Name))
			for _, e := range entries {
				if !e.misc {
					out, placed[e] = appendLines(appendKept(out, e.comments), e.lines...), true
				}
			}
		}
	}

	previous := ""
	for _, b := range blocks {
		for _, e := range b.entries {
			if placed[e] || len(e.lines) == 0 && !e.misc {
				continue
			}
			from := OptionPath(f.fileKey(e.at), name, e.key)
			if e.misc {
				from = OptionPath(f.fileKey(e.at), name, "misc")
			}
			if from != previous {
				out, previous = appendLines(out, "", "# from "+from), from
			}
			out = appendLines(appendKept(out, e.comments), e.lines...)
		}
	}
	return out
}

// appendKept carries over the comments that the input had, without its blank lines.
func appendKept(out []byte, comments []string) []byte {
	for _, line := range comments {
		if isComment(line) {
			out = appendLines(out, line)
		}
	}
	return out
}

func appendHelp(out []byte, option *schema.Option, path string) []byte {
	out = appendComment(out, option.Help)
	facts := "Type: " + string(option.Type)
	if option.Min != "" {
		facts += "; minimum " + option.Min
	}
	if option.Max != "" {
		facts += "; maximum " + option.Max
	}
	var choices []string
	for _, choice := range option.Choices {
		choices = append(choices, cmp.Or(choice.Value, `""`))
	}
	if choices != nil {
		facts += "; one of " + strings.Join(choices, ", ")
	}
	if option.Deprecated {
		facts += "; deprecated for removal"
	}
	out = appendLines(appendComment(out, facts), "# from "+path)

	defaults := option.Default
	if len(defaults) == 0 {
		defaults = []string{""}
	}
	for _, value := range defaults {
		value = strings.ReplaceAll(lineEnds.Replace(value), "\n", "\n#    ")
		out = appendLines(out, strings.TrimRight("#"+option.Name+" = "+value, " "))
	}
	return out
}

// appendComment writes any text as comment lines, and breaks long ones at a space.
func appendComment(out []byte, comment string) []byte {
	for line := range strings.Lines(lineEnds.Replace(comment)) {
		line = strings.TrimRightFunc(line, isSpace)
		for len(line) > commentWidth {
			cut := strings.LastIndexByte(line[:commentWidth+1], ' ')
			if cut < commentWidth/4 {
				break
			}
			out, line = appendLines(append(out, "# "...), strings.TrimRight(line[:cut], " ")), line[cut+1:]
		}
		if out = append(out, '#'); line != "" {
			out = append(out, ' ')
		}
		out = appendLines(out, line)
	}
	return out
}
