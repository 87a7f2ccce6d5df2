package migrate

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// field returns the value at a path of keys, or nil.
// It finds keys as Kratix does: in any case, the last of several winning.
func field(n *yaml.Node, keys ...string) *yaml.Node {
	if len(keys) == 0 {
		return n
	}
	for _, pair := range slices.Backward(yamldoc.Pairs(n)) {
		if strings.EqualFold(pair.Key.Value, keys[0]) {
			if value := field(pair.Value, keys[1:]...); value != nil {
				return value
			}
		}
	}
	return nil
}

func prepend(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = slices.Insert(mapping.Content, 0, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
}

func remove(mapping *yaml.Node, keys ...string) {
	if mapping == nil {
		return
	}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		matches := func(key string) bool { return strings.EqualFold(mapping.Content[i].Value, key) }
		if slices.ContainsFunc(keys, matches) {
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
		}
	}
}

// expanded returns a copy with no aliases or merge keys, so that an edit changes one place, and a deletion breaks none.
func expanded(n *yaml.Node) *yaml.Node {
	n = yamldoc.Resolve(n)
	c := *n
	c.Anchor, c.Content = "", nil
	if n.Kind == yaml.MappingNode {
		for _, pair := range yamldoc.Pairs(n) {
			c.Content = append(c.Content, expanded(pair.Key), expanded(pair.Value))
		}
		return &c
	}
	for _, item := range n.Content {
		c.Content = append(c.Content, expanded(item))
	}
	return &c
}

// format keeps the author's layout where the encoder can do so without changing a value, as it may in a folded scalar.
func format(root *yaml.Node) ([]byte, error) {
	want, err := yamldoc.JSON("", root)
	if err != nil {
		return nil, err
	}
	text, err := yaml.Dump(root, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
	if wasJSON := root.Style&yaml.FlowStyle != 0; err == nil && !wasJSON && readsAs(text, want) {
		return text, nil
	}
	return yamldoc.Format(want)
}

func readsAs(text, want []byte) bool {
	root, err := yamldoc.ParseOne("", text)
	if err != nil {
		return false
	}
	got, err := yamldoc.JSON("", root)
	return err == nil && bytes.Equal(got, want)
}
