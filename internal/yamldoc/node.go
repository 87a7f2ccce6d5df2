package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// Pair is one entry of a mapping. Neither node is an alias.
type Pair struct{ Key, Value *yaml.Node }

// Resolve returns what an alias stands for, and any other node, nil included, as it is.
func Resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsNull reports whether a node is absent, empty or null.
func IsNull(n *yaml.Node) bool {
	n = Resolve(n)
	return n == nil || n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

// Pairs returns a mapping's entries with merge keys applied, each key once, and nothing for any other node.
// As in PyYAML, merged keys come first, the mapping's own keys win, and an earlier merged mapping beats a later one.
func Pairs(n *yaml.Node) []Pair { return pairs(n, false) }

// Get returns the value of a mapping's key, or nil. It takes time in proportion to the mapping's size.
func Get(n *yaml.Node, key string) *yaml.Node {
	for _, pair := range Pairs(n) {
		if pair.Key.Value == key {
			return pair.Value
		}
	}
	return nil
}

// pairs applies merge keys. With inPlace a merge also overrides the keys written above it, as it does for kubectl.
func pairs(n *yaml.Node, inPlace bool) []Pair {
	n = Resolve(n)
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	var merged []Pair
	own := make([]Pair, 0, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		key, value := Resolve(n.Content[i]), Resolve(n.Content[i+1])
		if !IsMergeKey(key) {
			own = append(own, Pair{key, value})
			continue
		}
		for _, source := range slices.Backward(mergeSources(value)) {
			if inPlace {
				own = append(own, pairs(source, inPlace)...)
			} else {
				merged = append(merged, pairs(source, inPlace)...)
			}
		}
	}
	if merged != nil {
		own = append(merged, own...)
	}
	return lastWins(own)
}

// lastWins keeps each key once, at its first position and with its last value.
func lastWins(all []Pair) []Pair {
	positions := make(map[string]int, len(all))
	unique := all[:0]
	for _, pair := range all {
		if i, seen := positions[pair.Key.Value]; seen {
			unique[i] = pair
			continue
		}
		positions[pair.Key.Value] = len(unique)
		unique = append(unique, pair)
	}
	return unique
}

// IsMergeKey reports whether a key is <<, and not the quoted text "<<".
func IsMergeKey(key *yaml.Node) bool {
	return key.Value == "<<" && key.ShortTag() == "!!merge"
}

func mergeSources(value *yaml.Node) []*yaml.Node {
	value = Resolve(value)
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}
