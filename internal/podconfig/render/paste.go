package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// pasteGiven are the keys that PasteDeploy puts in [DEFAULT].
var pasteGiven = []string{"here", "__file__"}

// pasteFile is a file for PasteDeploy.
type pasteFile struct{ plainFile }

func mergePaste(e *editor, layers []layer) format.Document {
	f := pasteFile{plainFile{e}}
	f.mergeChecked(layers, f, f.flaws)
	return f
}

func (f pasteFile) setOption(t target, v value) { f.setValue(t, v, pasteSeparator(t)) }

func (f pasteFile) editList(t target, edit listEdit) { f.editValue(t, edit, pasteSeparator(t)) }

// pasteSeparator returns what stands between a list's items. A composite's keys name pipelines too.
func pasteSeparator(t target) string {
	if t.key == "pipeline" || strings.HasPrefix(t.section, "composite:") {
		return " "
	}
	return ","
}

func (f pasteFile) flaws() []flaw {
	flaws := f.interpolationFlaws(pasteGiven...)
	defined := map[string]bool{}
	for _, section := range f.doc.SectionIDs() {
		if _, name, found := strings.Cut(section, ":"); found {
			defined[format.TrimSpace(name)] = true
		}
	}
	for e := range f.entries() {
		if !strings.Contains(e.ID.Section, ":") {
			continue
		}
		if f.last(f.id(format.DefaultSection, e.Key)) != nil || slices.Contains(pasteGiven, e.Key) {
			const hidden = `PasteDeploy ignores a key that [DEFAULT] also has; put "set " before its name`
			flaws = append(flaws, flaw{id: e.ID, message: hidden})
		}
		names, plain := f.plainValue(e)
		if e.Key != "pipeline" || !strings.HasPrefix(e.ID.Section, "pipeline:") || !plain {
			continue
		}
		for name := range strings.FieldsSeq(names) {
			// A name with a colon, such as egg:Paste#gzip, is loaded from elsewhere.
			if !defined[name] && !strings.Contains(name, ":") {
				flaws = append(flaws, flaw{id: e.ID, message: fmt.Sprintf(
					"%s names no filter or app of this file; add its section, or take it out of the pipeline",
					describe(name, e.secretLabel))})
			}
		}
	}
	return flaws
}
