package render

import (
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// This file keeps the text of a Secret out of a diff where it is a key or a section's name.

// nameSet holds the parts of the keys that some layers spell out, as loosely as any format compares them.
type nameSet map[string]bool

func nameParts(key string) []string {
	return strings.Split(strings.ReplaceAll(strings.ToLower(key), "-", "_"), ".")
}

func (s nameSet) addKeys(n *node) {
	if n == nil {
		return
	}
	// An editList names items by a value.
	if n.is('"') && len(n.text) <= maxPathBytes {
		s.add(n.text)
	}
	for _, item := range n.items {
		s.addKeys(item)
	}
	for key, member := range n.members {
		s.add(sectionName(key))
		s.addKeys(member)
	}
}

func (s nameSet) add(key string) {
	for _, part := range nameParts(key) {
		s[part] = true
	}
}

func (s nameSet) has(key string) bool {
	return !slices.ContainsFunc(nameParts(key), func(part string) bool { return !s[part] })
}

// HasPublicName reports whether a setting is there, and its name needs no hiding.
func HasPublicName(s format.Setting) bool {
	return len(s.Values) > 0 && (!s.Secret || s.PublicName) && !s.SecretLabel
}

// spells reports whether the set has every part of a setting's name.
func (s nameSet) spells(setting format.Setting) bool {
	unknown := func(key string) bool { return key != "" && !s.has(key) }
	return !slices.ContainsFunc(setting.Keys, unknown) && !slices.ContainsFunc(setting.Labels, unknown)
}

// hideName returns a setting's name with "(hidden)" for each of its parts that the set lacks.
func (s nameSet) hideName(name string, setting format.Setting, lineBased bool) string {
	if s.spells(setting) {
		return name
	}
	shown := make([]string, len(setting.Keys))
	for i, key := range setting.Keys {
		switch {
		case key == "":
		case s.has(key) || key == format.DefaultSection:
			shown[i] = format.Printable(key)
		default:
			shown[i] = hiddenValue
		}
	}
	switch {
	case lineBased:
		return format.Key{Section: shown[0], Name: shown[1]}.String()
	case len(setting.Labels) > 0:
		return strings.Join(shown, ".") + " of an item"
	}
	return strings.Join(shown, ".")
}
