package tree

import "strconv"

// Index finds values by path, and reads each Map's keys only once.
type Index map[*Node]map[string]*Node

// Find follows keys and list indexes from n for as long as the tree has them.
func (x Index) Find(n *Node, path []string) *Node {
	for _, step := range path {
		if x[n] == nil {
			x[n] = make(map[string]*Node, len(n.Entries))
			for i, entry := range n.Entries {
				x[n][entry.Step(i)] = entry.Value
			}
		}
		if x[n][step] == nil {
			break
		}
		n = x[n][step]
	}
	return n
}

// Step returns the entry's part of a path: its key or, in a List, its index.
func (e Entry) Step(index int) string {
	if e.Key == nil {
		return strconv.Itoa(index)
	}
	return e.Key.Text
}
