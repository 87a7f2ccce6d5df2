package tenants

import (
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// draft is a value that several sources add to. While it is a map, its keys are found in constant time.
type draft struct {
	key, value yaml11.Node
	children   map[string]*draft
}

// child returns the entry for key, first adding an empty one of that kind if there is none.
func (d *draft) child(key *yaml11.Node, kind yaml11.Kind) *draft {
	if d.children[key.Text] == nil {
		d.set(key, &yaml11.Node{Kind: kind, Line: key.Line, File: key.File})
	}
	return d.children[key.Text]
}

func (d *draft) set(key, value *yaml11.Node) {
	if d.children == nil {
		d.children = map[string]*draft{}
	}
	d.children[key.Text] = &draft{key: *key, value: *value}
}

func (d *draft) finish() yaml11.Node {
	value := d.value
	for _, key := range slices.Sorted(maps.Keys(d.children)) {
		value.Items = append(value.Items, d.children[key].key, d.children[key].finish())
	}
	return value
}
