package render

import (
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// This file applies an editList to an option of a line-based file.

// lineItems returns one item for each line that sets an option.
func (e *editor) lineItems(id format.Key) []value {
	var items []value
	for _, line := range e.doc.Find(id) {
		for _, raw := range line.Values {
			items = append(items, fileValue(e.doc.Dialect.Decode(id, raw), e.withOrigin(line).secretLabel))
		}
	}
	return items
}

// splitItems returns the items of a list that is written on one line, with commas or white space between them.
func (e *editor) splitItems(id format.Key, raw, separator, secretLabel string) []value {
	parts := strings.FieldsFunc(raw, format.IsSpace)
	if separator == "," && len(parts) > 0 {
		parts = strings.Split(strings.TrimRight(format.TrimSpace(raw), ","), ",")
	}
	items := make([]value, len(parts))
	for i, part := range parts {
		items[i] = fileValue(e.doc.Dialect.Decode(id, format.TrimSpace(part)), secretLabel)
	}
	return items
}

// fileValue converts a value that a file holds into one that a layer could have given.
func fileValue(v format.Value, secretLabel string) value {
	converted := value{text: textValue{v.Text, secretLabel}}
	switch v.Kind {
	case format.Number:
		converted.kind = kindInteger
	case format.List:
		converted.kind = kindList
	case format.String, format.Boolean:
	}
	for _, item := range v.Items {
		converted.items = append(converted.items, fileValue(item, secretLabel))
	}
	return converted
}

// refuseUnknownList reports an editList that has no list to start from. Without the base, that cannot be told.
func (e *editor) refuseUnknownList(edit listEdit, remedy string) bool {
	if !e.r.incomplete() {
		e.r.report.refuse(edit.at, "the file does not set this option, and its default is not known; %s", remedy)
	}
	return !e.r.incomplete()
}

// applyListEdit returns the items that an edit leaves. It reports false if it has refused the edit.
func (e *editor) applyListEdit(edit listEdit, items []value) ([]value, bool) {
	if edit.key != "" {
		e.r.report.refuse(edit.at.key("key"), "is for a list of maps, which this format does not have; remove it")
		return nil, false
	}
	ids := make([]string, len(items))
	for i := range items {
		items[i].at = edit.at
		ids[i] = items[i].allText().String()
	}

	ok := true
	operands := map[*node]value{}
	secret := value{items: items}.allText().secretLabel != ""
	plan := e.r.planListEdit(edit, ids, secret, func(at location, n *node) (string, bool) {
		v, read := e.r.values.value(at, n)
		if read {
			_, read = e.r.values.scalar(v)
		}
		operands[n], ok = v, ok && read
		return v.text.String(), read
	})

	var edited []value
	for _, operand := range plan.prepend {
		edited = append(edited, operands[operand.value])
	}
	for i, item := range items {
		if !plan.remove[i] {
			edited = append(edited, item)
		}
	}
	for _, operand := range plan.append {
		edited = append(edited, operands[operand.value])
	}
	return edited, ok
}
