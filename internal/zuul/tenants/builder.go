package tenants

import (
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// nodeBuilder builds a YAML value that several sources add to. Unlike a yaml11.Node, it finds a key in constant time.
type nodeBuilder struct {
	key, value yaml11.Node
	children   map[string]*nodeBuilder
}

// child returns the entry for key, first adding an empty one of that kind if there is none.
func (d *nodeBuilder) child(key *yaml11.Node, kind yaml11.Kind) *nodeBuilder {
	if d.children[key.Text] == nil {
		d.set(key, &yaml11.Node{Kind: kind, Line: key.Line, File: key.File})
	}
	return d.children[key.Text]
}

func (d *nodeBuilder) set(key, value *yaml11.Node) {
	if d.children == nil {
		d.children = map[string]*nodeBuilder{}
	}
	d.children[key.Text] = &nodeBuilder{key: *key, value: *value}
}

func (d *nodeBuilder) build() yaml11.Node {
	value := d.value
	for _, key := range slices.Sorted(maps.Keys(d.children)) {
		value.Items = append(value.Items, d.children[key].key, d.children[key].build())
	}
	return value
}
