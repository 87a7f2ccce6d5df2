package yamldoc

import "go.yaml.in/yaml/v4"

// nodeCost is what a node counts for in MaxAliasBytes beside its text, so that empty values are bounded too.
const nodeCost = 8

// extent is a node's size and height with its aliases expanded.
type extent struct{ bytes, height int }

// checker enforces the package's guarantees in one pass that expands nothing.
type checker struct {
	file     string
	anchors  map[*yaml.Node]extent // of the anchored nodes that are complete
	expanded int
	repeats  []*Error
}

// checkTrees applies the limits, and returns the repeated keys.
func checkTrees(file string, roots []*yaml.Node) (repeats []*Error, err error) {
	c := checker{file: file, anchors: map[*yaml.Node]extent{}}
	for _, root := range roots {
		if _, err := c.check(root, 1); err != nil {
			return nil, err
		}
	}
	return c.repeats, nil
}

func (c *checker) check(n *yaml.Node, depth int) (extent, error) {
	size := extent{bytes: nodeCost + len(n.Value), height: 1}
	if n.Kind == yaml.AliasNode {
		var complete bool
		size, complete = c.anchors[n.Alias]
		if !complete {
			return size, Errorf(c.file, n, "this alias is inside its own anchor, or refers to an empty document")
		}
		c.expanded += size.bytes
		if c.expanded > MaxAliasBytes {
			return size, Errorf(c.file, n, "aliases expand to more than the limit of %d MiB", MaxAliasBytes>>20)
		}
	}
	if depth+size.height-1 > MaxDepth {
		return size, Errorf(c.file, n, "nesting is deeper than the limit of %d", MaxDepth)
	}
	for _, child := range n.Content {
		inner, err := c.check(child, depth+1)
		if err != nil {
			return size, err
		}
		size = extent{bytes: size.bytes + inner.bytes, height: max(size.height, inner.height+1)}
	}
	if n.Anchor != "" {
		c.anchors[n] = size
	}
	if n.Kind == yaml.MappingNode {
		return size, c.checkKeys(n)
	}
	return size, nil
}

func (c *checker) checkKeys(mapping *yaml.Node) error {
	lines := make(map[string]int, len(mapping.Content)/2)
	for i := 0; i < len(mapping.Content); i += 2 {
		at := mapping.Content[i]
		key := Resolve(at)
		first, repeated := lines[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			return Errorf(
				c.file,
				at,
				"a key must be plain text, not a list or mapping; quote text that starts with { or [",
			)
		case IsMergeKey(key):
			for _, source := range mergeSources(mapping.Content[i+1]) {
				if Resolve(source).Kind != yaml.MappingNode {
					return Errorf(c.file, at, "<< takes a mapping or a list of mappings")
				}
			}
		case repeated:
			repeat := Errorf(c.file, at, "key %q is repeated; it is first set on line %d", key.Value, first)
			c.repeats = append(c.repeats, repeat)
		default:
			lines[key.Value] = at.Line
		}
	}
	return nil
}
