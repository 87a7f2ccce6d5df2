package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

const commentWidth = 78

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func commentLevel(in Input) v1alpha1.Comments {
	if in.Schema == nil {
		return cmp.Or(in.Comments, v1alpha1.CommentsNone)
	}
	return cmp.Or(in.Comments, v1alpha1.CommentsAll)
}

// Bytes lays the file out by section, with each option under its help. Moving
// lines is safe because oslo.config minds their order only within one option.
func (f *osloFile) Bytes() []byte {
	if commentLevel(f.r.in) == v1alpha1.CommentsNone || len(f.doc.Problems) > 0 {
		return f.doc.Bytes()
	}
	names := f.doc.SectionIDs()
	if f.r.in.Schema != nil && commentLevel(f.r.in) == v1alpha1.CommentsAll {
		for _, section := range f.r.in.Schema.Sections() {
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
	return appendKept(out, f.doc.Comments)
}

func (f *osloFile) appendSection(out []byte, name string) []byte {
	blocks, model := f.doc.SectionBlocks(name), f.model(name)
	header := "[" + name + "]"
	for _, b := range blocks {
		out, header = appendKept(out, b.Comments), b.Header
	}
	out = appendLines(out, header)

	placed := map[*format.Entry]bool{}
	if model != nil {
		// A backend takes hundreds of options, which its model section already lists.
		all := commentLevel(f.r.in) == v1alpha1.CommentsAll && model.Name == name
		if all {
			out = appendComment(out, model.Help)
		}
		for _, option := range model.Options {
			entries := f.doc.Find(format.Key{Section: name, Name: option.Name})
			if !all && len(entries) == 0 {
				continue
			}
			file := f.r.file.file
			if len(entries) > 0 {
				file = f.fileKey(f.withOrigin(entries[0]).at)
			}
			out = appendHelp(append(out, '\n'), option, OptionPath(file, name, option.Name))
			for _, e := range entries {
				if !f.withOrigin(e).misc {
					out, placed[e] = appendLines(appendKept(out, e.Comments), e.Lines...), true
				}
			}
		}
	}

	previous := ""
	for _, b := range blocks {
		for _, line := range b.Entries {
			e := f.withOrigin(line)
			if placed[line] || len(e.Lines) == 0 && !e.misc {
				continue
			}
			from := OptionPath(f.fileKey(e.at), name, e.Key)
			if e.misc {
				from = OptionPath(f.fileKey(e.at), name, "misc")
			}
			if from != previous {
				out, previous = appendLines(out, "", "# from "+from), from
			}
			out = appendLines(appendKept(out, e.Comments), e.Lines...)
		}
	}
	return out
}

// appendLines ends each line with LF, whatever end it had.
func appendLines(out []byte, lines ...string) []byte {
	for _, line := range lines {
		out = append(append(out, format.TrimLineEnd(line)...), '\n')
	}
	return out
}

// appendKept carries over the comments that the input had, without its blank lines.
func appendKept(out []byte, comments []string) []byte {
	for _, line := range comments {
		if format.TrimSpace(line) != "" {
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
		line = strings.TrimRightFunc(line, format.IsSpace)
		for len(line) > commentWidth {
			cut := strings.LastIndexByte(line[:commentWidth+1], ' ')
			if cut < commentWidth/4 {
				break
			}
			out, line = appendLines(append(out, "# "...), strings.TrimRight(line[:cut], " ")), line[cut+1:]
		}
		out = append(out, '#')
		if line != "" {
			out = append(out, ' ')
		}
		out = appendLines(out, line)
	}
	return out
}
