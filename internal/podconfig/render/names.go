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
	for _, item := range n.items {
		s.addKeys(item)
	}
	for key, member := range n.members {
		for _, part := range nameParts(sectionName(key)) {
			s[part] = true
		}
		s.addKeys(member)
	}
}

func (s nameSet) has(key string) bool {
	return !slices.ContainsFunc(nameParts(key), func(part string) bool { return !s[part] })
}

func hasPublicName(s format.Setting) bool { return len(s.Values) > 0 && (!s.Secret || s.PublicName) }

// hideName returns a setting's name with "(hidden)" for each of its keys that is not known from elsewhere.
func hideName(name string, keys []string, known func(string) bool, lineBased bool) string {
	shown, hides := make([]string, len(keys)), false
	for i, key := range keys {
		switch {
		case key == "":
		case known(key) || key == format.DefaultSection:
			shown[i] = format.Printable(key)
		default:
			shown[i], hides = hiddenValue, true
		}
	}
	switch {
	case !hides:
		return name
	case lineBased:
		return format.Key{Section: shown[0], Name: shown[1]}.String()
	}
	return strings.Join(shown, ".")
}
