package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

var pasteDialect = &dialect{
	scan:      scanINI,
	sectionID: unchanged,
	keyID:     unchanged,
	syntax:    percentSyntax,
	spell:     spellPaste,
	unique:    true,
}

// pasteGiven are the keys that PasteDeploy puts in [DEFAULT].
var pasteGiven = []string{"here", "__file__"}

func spellPaste(value string) ([]string, error) {
	if strings.Contains(value, "\n\n") {
		return nil, errors.New("holds an empty line, which fails where nova also reads this file with oslo.config; remove the line")
	}
	return spellINI(value)
}

// pasteFile is a file for PasteDeploy.
type pasteFile struct{ iniFile }

func mergePaste(r *rendering, base source, layers []layer) format.Document {
	f := pasteFile{iniFile{r.edit(pasteDialect, base)}}
	f.mergeChecked(layers, f, f.flaws)
	return f
}

func (f pasteFile) setOption(t target, v value) {
	// A composite's keys name pipelines too, as nova's keystone and noauth2 do.
	if t.key == "pipeline" || strings.HasPrefix(t.section, "composite:") {
		f.setJoined(t, v, " ")
	} else {
		f.setJoined(t, v, ",")
	}
}

func (f pasteFile) flaws() []flaw {
	flaws := f.interpolationFlaws(pasteGiven...)
	defined := map[string]bool{}
	for section := range f.sections {
		if _, name, found := strings.Cut(section, ":"); found {
			defined[trim(name)] = true
		}
	}
	for e := range f.entries() {
		if !strings.Contains(e.id.Section, ":") {
			continue
		}
		if f.last(f.id(schema.DefaultSection, e.key)) != nil || slices.Contains(pasteGiven, e.key) {
			flaws = append(flaws, flaw{id: e.id, message: `PasteDeploy ignores a key that [DEFAULT] also has; put "set " before its name`})
		}
		names, plain := f.plainValue(e)
		if e.key != "pipeline" || !strings.HasPrefix(e.id.Section, "pipeline:") || !plain {
			continue
		}
		for name := range strings.FieldsSeq(names) {
			// A name with a colon, such as egg:Paste#gzip, is loaded from elsewhere.
			if !defined[name] && !strings.Contains(name, ":") {
				flaws = append(flaws, flaw{id: e.id, message: fmt.Sprintf(
					"%s names no filter or app of this file; add its section, or take it out of the pipeline", describe(name, e.secretLabel))})
			}
		}
	}
	return flaws
}
