package render

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// layer is a Layer, parsed.
type layer struct {
	at   location
	conf *node
}

func (l layer) setsAnything() bool { return !l.conf.setsNothing() }

// setsOptions reports whether the layer needs a format, which edits and misc do not.
func (l layer) setsOptions() bool {
	conf := l.conf.without(miscKey)
	if isEdits(conf.get(editsKey)) {
		conf = conf.without(editsKey)
	}
	return !conf.setsNothing()
}

// source is text that options are laid on: the base, or an override.
type source struct {
	content []byte
	at      location
	// secretLabel is what messages call its values if they must not be shown.
	secretLabel string
	override    bool
}

// readLayers returns the layers that say anything, lowest first.
func (r *rendering) readLayers() []layer {
	r.file = location{file: "file", root: format.Printable(r.in.Path)}
	var layers []layer
	for _, l := range slices.SortedFunc(slices.Values(r.in.Layers), func(a, b Layer) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.Config.Compare(b.Config), cmp.Compare(a.File, b.File))
	}) {
		r.file = location{config: l.Config, priority: l.Priority, file: l.File, root: SetPath(l.File)}
		conf, err := parseConf(l.Conf)
		if err != nil {
			r.report.refuse(r.file, "cannot be read: %v", err)
		}
		if conf != nil && (conf.kind != '{' || len(conf.members) > 0) {
			conf.addRefs(l.Config, r.values.refs)
			r.names.addKeys(conf)
			layers = append(layers, layer{r.file, conf})
		}
	}
	return layers
}

// applyOverride returns the highest override, or else the base, and the layers above it.
func (r *rendering) applyOverride(layers []layer) (source, []layer) {
	base := source{content: r.in.Base, at: location{root: "base of " + format.Printable(r.in.Path), warnOnly: true}}
	if r.in.BaseSecret {
		base.secretLabel = "the value"
	}
	for _, l := range layers {
		n := l.conf.get("override")
		if n == nil {
			continue
		}
		at := l.at.key("override")
		r.values.missing = false
		content, ok := r.overrideText(at, n)
		if ok {
			r.conflicts.record(at, "override", content.String())
		}
		// Only a schema makes a PodConfig answer for the lines of its override.
		at.warnOnly = r.in.Schema == nil
		base = source{content: []byte(content.String()), at: at, secretLabel: content.secretLabel, override: true}
	}
	if !base.override {
		return base, layers
	}

	var above []layer
	for _, l := range layers {
		own := l.conf.get("override") != nil
		l.conf = l.conf.without("override")
		switch {
		case !l.setsAnything() || l.at.priority < base.at.priority:
		case l.at.priority > base.at.priority:
			above = append(above, l)
		case own:
			r.report.warn(l.at, "override replaces the whole file, so the options beside it are ignored; "+
				"move them to a PodConfig of higher priority")
		default:
			r.report.refuse(l.at, "%s overrides the whole file at the same priority (%d); "+
				"give one of them a higher priority",
				base.at.config, l.at.priority)
		}
	}
	return base, above
}

func (r *rendering) overrideText(at location, n *node) (textValue, bool) {
	encoded := n.get("base64")
	if encoded.is('"') && r.values.onlyFields(at, n, "base64") {
		content, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded.text), ""))
		if err != nil {
			r.report.refuse(at.key("base64"), "%v; encode the file with `base64`", err)
		}
		return inline(string(content)), err == nil
	}
	if !n.is('"') && textForm(n) == "" {
		r.report.refuse(at, "is %s; give text, {base64: …}, {secretKeyRef: …}, {configMapKeyRef: …} "+
			"or {template: …, values: …}", n.kindName())
		return textValue{}, false
	}
	return r.values.text(at, n, unchanged)
}

// isMap refuses a layer that is not a map of what.
func (r *rendering) isMap(l layer, what string) bool {
	if !l.conf.is('{') {
		r.report.refuse(l.at, "is %s; give a map of %s, or the whole file as %s",
			l.conf.kindName(), what, l.at.key("override"))
	}
	return l.conf.is('{')
}
