package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/text"
)

const editsKey = "edits"

// maxEdits bounds the time that one file takes, since each edit searches and copies all of it.
const maxEdits = 1000

// editVerbs are the keys that give the text to find.
var editVerbs = []string{"replace", "after", "before", "delete"}

// editOperands gives, for each verb that takes new text, the key that holds it.
var editOperands = map[string]string{"replace": "with", "after": "insert", "before": "insert"}

// textEdit is one item of edits.
type textEdit struct {
	at         location
	verb, find string
	text       textValue
}

func editVerb(n *node) string {
	for _, verb := range editVerbs {
		if n.get(verb) != nil {
			return verb
		}
	}
	return ""
}

// isEdits tells text edits from an option or key that is named "edits".
func isEdits(n *node) bool {
	return n.is('[') && slices.ContainsFunc(n.items, func(item *node) bool { return editVerb(item) != "" })
}

// applyEdits applies every layer's edits to the base. It returns the edited base, and the layers without them.
func (r *rendering) applyEdits(name v1alpha1.Format, base source, layers []layer) (source, []layer) {
	var edits []textEdit
	var rest []layer
	var at location
	for _, l := range layers {
		n := l.conf.get(editsKey)
		if isEdits(n) || n != nil && name == v1alpha1.FormatRaw {
			at = l.at.key(editsKey)
			edits = append(edits, r.readEdits(at, n)...)
			l.conf = l.conf.without(editsKey)
		}
		if !l.conf.is('{') || len(l.conf.members) > 0 {
			rest = append(rest, l)
		}
	}
	if len(edits) > maxEdits {
		r.report.refuse(at, "the file has over %d edits; give it whole, as override", maxEdits)
	}
	if len(edits) == 0 || r.incomplete() || r.report.refused() {
		return base, rest
	}
	if name != v1alpha1.FormatRaw {
		base.content = text.Decode(base.content)
	}
	if !r.isText(at, base) {
		return base, rest
	}

	edited := r.editText(base, edits)
	if r.in.Format == "" {
		name = FormatFromName(r.in.Path)
	}
	row, found := fileFormats[name]
	if found && isValid(row.syntax, base.content) && !isValid(row.syntax, edited.content) {
		r.report.refuse(at, "the file is no longer valid %s after these edits; mend them", name)
	}
	// The configs now answer for the text, as they do for an override.
	edited.override = true
	edited.at = location{config: at.config, root: base.at.String() + " after edits", warnOnly: r.in.Schema == nil}
	return edited, rest
}

func isValid(syntax format.Format, content []byte) bool {
	_, valid := syntax.Parse(content).Canonical()
	return valid
}

func (r *rendering) isText(at location, base source) bool {
	binary := bytes.IndexByte(base.content, 0) >= 0
	if binary {
		r.report.refuse(at, "%s is binary or UTF-16, and only text can be edited; convert it, or use override", base.at)
	}
	return !binary
}

func (r *rendering) readEdits(at location, list *node) []textEdit {
	if !list.is('[') {
		r.report.refuse(at, "is %s; give a list, as in [{replace: OLD, with: NEW}]", list.kindName())
		return nil
	}
	var edits []textEdit
	var signature strings.Builder
	for i, item := range list.items {
		if edit, ok := r.readEdit(at.index(i), item); ok {
			edits = append(edits, edit)
			fmt.Fprintf(&signature, "%s %q %q", edit.verb, edit.find, edit.text)
		}
	}
	// Two layers of one priority that give the same edits mean them once.
	if !r.conflicts.record(at, editsKey+" "+signature.String(), "") {
		return nil
	}
	return edits
}

func (r *rendering) readEdit(at location, n *node) (textEdit, bool) {
	verb := editVerb(n)
	if verb == "" {
		r.report.refuse(at, "is not an edit; give {replace: …, with: …}, {after: …, insert: …}, "+
			"{before: …, insert: …} or {delete: …}")
		return textEdit{}, false
	}
	edit := textEdit{at: at.key(verb), verb: verb, find: trimNewline(n.get(verb).text)}
	if !n.get(verb).is('"') || edit.find == "" {
		r.report.refuse(edit.at, "needs the text to find; quote it if YAML takes it for something else")
		return edit, false
	}
	operand, takesText := editOperands[verb]
	switch {
	case !takesText:
		return edit, r.values.onlyFields(at, n, verb)
	case !r.values.onlyFields(at, n, verb, operand):
		return edit, false
	case n.get(operand) == nil:
		r.report.refuse(at, "needs %s beside %s", operand, verb)
		return edit, false
	}
	var ok bool
	edit.text, ok = r.values.text(at.key(operand), n.get(operand), trimNewline)
	return edit, ok
}

// editText applies edits in order, and stops at the first that it refuses.
func (r *rendering) editText(base source, edits []textEdit) source {
	const byteOrderMark = "\ufeff"
	content, marked := strings.CutPrefix(string(base.content), byteOrderMark)
	lineEnd := format.LineEnd(content)
	for _, edit := range edits {
		start, end, found := r.findOnce(edit, content, lineEnd)
		if !found || len(content) > MaxBytes {
			break
		}
		content = splice(content, start, end, edit.verb, withLineEnd(edit.text.String(), lineEnd), lineEnd)
		if edit.text.secretLabel != "" {
			base.secretLabel = "the value"
		}
	}
	if marked {
		content = byteOrderMark + content
	}
	base.content = []byte(content)
	return base
}

func withLineEnd(s, lineEnd string) string {
	if lineEnd == "\n" {
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, lineEnd, "\n"), "\n", lineEnd)
}

// findOnce returns the range of an edit's text, and refuses the edit unless there is exactly one.
func (r *rendering) findOnce(edit textEdit, content, lineEnd string) (start, end int, found bool) {
	find := withLineEnd(edit.find, lineEnd)
	start = strings.Index(content, find)
	if start < 0 {
		hint := "copy it from the file, as the edits before it leave it"
		if strings.Contains(strings.Join(strings.Fields(content), " "), strings.Join(strings.Fields(find), " ")) {
			hint = "the file has it with other white space"
		}
		r.report.refuse(edit.at, "%s is not in the file; %s", describe(edit.find, ""), hint)
		return 0, 0, false
	}
	again := strings.Index(content[start+1:], find)
	if again >= 0 {
		r.report.refuse(edit.at, "%s occurs more than once, first on lines %d and %d; give more of the text around it",
			describe(edit.find, ""), lineNumber(content, start), lineNumber(content, start+1+again))
		return 0, 0, false
	}
	return start, start + len(find), true
}

func lineNumber(content string, offset int) int { return 1 + strings.Count(content[:offset], "\n") }

// splice carries out one verb on the text from start to end.
func splice(content string, start, end int, verb, insert, lineEnd string) string {
	lineStart, nextLine := strings.LastIndexByte(content[:start+1], '\n')+1, len(content)
	i := strings.IndexByte(content[end-1:], '\n')
	if i >= 0 {
		nextLine = end + i
	}
	// Text that starts with a line end is anchored to the start of the line that follows it.
	if strings.HasPrefix(content[start:], "\r\n") {
		lineStart = start + len("\r\n")
	}
	lineStart = min(lineStart, nextLine)
	switch verb {
	case "replace":
		return content[:start] + insert + content[end:]
	case "delete":
		return content[:lineStart] + content[nextLine:]
	case "before":
		return content[:lineStart] + insert + lineEnd + content[lineStart:]
	}
	return endLine(content[:nextLine], lineEnd) + insert + lineEnd + content[nextLine:]
}

// endLine gives the last line of content its end, if it has none.
func endLine(content, lineEnd string) string {
	if content == "" || strings.HasSuffix(content, "\n") {
		return content
	}
	return content + lineEnd
}
