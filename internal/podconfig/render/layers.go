package render

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

// layer is a Layer, parsed.
type layer struct {
	at   place
	conf *node
}

// source is text that options are laid on: the base, or an override.
type source struct {
	content []byte
	at      place
	// hidden is what messages call its values if they must not be shown.
	hidden   string
	override bool
}

// readLayers returns the layers that say anything, lowest first.
func (r *renderer) readLayers() []layer {
	r.file = place{file: "file", root: printable(r.Path)}
	var layers []layer
	for _, l := range slices.SortedFunc(slices.Values(r.Layers), func(a, b Layer) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.Config.Compare(b.Config), cmp.Compare(a.File, b.File))
	}) {
		r.file = place{config: l.Config, priority: l.Priority, file: l.File, root: SetPath(l.File)}
		conf, err := parseConf(l.Conf)
		if err != nil {
			r.refuse(r.file, "cannot be read: %v", err)
		}
		if conf != nil && (conf.kind != '{' || len(conf.members) > 0) {
			conf.addRefs(r.listed)
			layers = append(layers, layer{r.file, conf})
		}
	}
	return layers
}

// applyOverride returns the highest override, or else the base, and the layers above it.
func (r *renderer) applyOverride(layers []layer) (source, []layer) {
	bottom := source{content: r.Base, at: place{root: "base of " + printable(r.Path), excused: true}}
	if r.BaseSecret {
		bottom.hidden = "the value"
	}
	for _, l := range layers {
		n := l.conf.get("override")
		if n == nil {
			continue
		}
		at := l.at.key("override")
		r.partial = false
		content, ok := r.overrideText(at, n)
		if ok {
			r.claim(at, "override", content.String())
		}
		// Only a schema makes a PodConfig answer for the lines of its override.
		at.excused = r.Schema == nil
		bottom = source{content: []byte(content.String()), at: at, hidden: content.hidden, override: true}
	}
	if !bottom.override {
		return bottom, layers
	}

	var above []layer
	for _, l := range layers {
		own := l.conf.get("override") != nil
		delete(l.conf.members, "override")
		switch {
		case l.conf.setsNothing() || l.at.priority < bottom.at.priority:
		case l.at.priority > bottom.at.priority:
			above = append(above, l)
		case own:
			r.warn(l.at, "override replaces the whole file, so the options beside it are ignored; move them to a PodConfig of higher priority")
		default:
			r.refuse(l.at, "%s overrides the whole file at the same priority (%d); give one of them a higher priority", bottom.at.config, l.at.priority)
		}
	}
	return bottom, above
}

func (r *renderer) overrideText(at place, n *node) (text, bool) {
	if encoded := n.get("base64"); encoded.is('"') && r.onlyFields(at, n, "base64") {
		content, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded.text), ""))
		if err != nil {
			r.refuse(at.key("base64"), "%v; encode the file with `base64`", err)
		}
		return inline(string(content)), err == nil
	}
	if !n.is('"') && textForm(n) == "" {
		r.refuse(at, "is %s; give text, {base64: …}, {secretKeyRef: …}, {configMapKeyRef: …} or {template: …, values: …}", n.noun())
		return text{}, false
	}
	return r.text(at, n, verbatim)
}

// claim is the latest word on one key.
type claim struct {
	at    place
	value string
}

// claim records what a layer wants for the key id, and refuses a different wish of the
// same priority. It reports whether this is the first word on the key at that priority.
func (r *renderer) claim(at place, id, value string) bool {
	earlier, found := r.claims[id]
	if !found || earlier.at.priority != at.priority {
		r.claims[id] = claim{at, value}
		return true
	}
	if earlier.value != value {
		r.refuse(at, "%s", disagreement(earlier.at, at))
	}
	return false
}

func disagreement(earlier, at place) string {
	if earlier.config == at.config {
		return fmt.Sprintf("disagrees with %s, which means the same; keep one of them", earlier)
	}
	return fmt.Sprintf("PodConfigs %q and %q disagree on this at the same priority (%d); give one of them a higher priority", earlier.config.Name, at.config.Name, at.priority)
}

// isMap refuses a layer that is not a map of what.
func (r *renderer) isMap(l layer, what string) bool {
	if !l.conf.is('{') {
		r.refuse(l.at, "is %s; give a map of %s, or the whole file as %s", l.conf.noun(), what, l.at.key("override"))
	}
	return l.conf.is('{')
}
