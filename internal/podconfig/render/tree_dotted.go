package render

import (
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig/format/tree"
)

// checkDottedKeys refuses a key that the file spells the other way: nested for "a.b", or the reverse. To
// Elasticsearch, Spring and others both are one setting, which the file would then have twice.
func (f *treeFile) checkDottedKeys(at location, mapping *tree.Node, n *node) {
	const message = "the file spells this setting differently, and would get it twice; write %s"
	present := map[string]bool{}
	for _, entry := range mapping.Entries {
		present[entry.Key.Text] = true
	}
	for _, entry := range mapping.Entries {
		key := entry.Key.Text
		first, _, dotted := strings.Cut(key, ".")
		if dotted && !present[first] && n.get(key) == nil && n.field(key) != nil {
			f.r.report.refuse(at.key(first), message, at.key(key))
		}
	}

	// prefixes holds "a" and "a.b" for a new key "a.b.c".
	prefixes := map[string]bool{}
	for key := range n.members {
		for i := range len(key) {
			if key[i] == '.' && !present[key] {
				prefixes[key[:i]] = true
			}
		}
	}
	var visit func(nested location, path string, value *tree.Node)
	visit = func(nested location, path string, value *tree.Node) {
		if !value.Is(tree.Map) {
			return
		}
		for _, entry := range value.Entries {
			key := path + "." + entry.Key.Text
			if n.get(key) != nil && !present[key] {
				f.r.report.refuse(at.key(key), message, nested.key(entry.Key.Text))
			}
			if prefixes[key] {
				visit(nested.key(entry.Key.Text), key, entry.Value)
			}
		}
	}
	for _, entry := range mapping.Entries {
		if prefixes[entry.Key.Text] {
			visit(at.key(entry.Key.Text), entry.Key.Text, entry.Value)
		}
	}
}
