package tree

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// maxNameBytes bounds the names of all settings together. Long keys near the root are repeated in each.
const maxNameBytes = 16 << 20

// Settings lists a tree's values by path, such as "server.port" or "jobs[2].name". A list is one
// setting unless it holds maps. It returns nil if the paths would take too much memory.
func Settings(root *Node, isSecret func(*Node) bool) format.Settings {
	l := lister{settings: format.Settings{}, isSecret: isSecret}
	if root != nil && (root.Kind != Map || len(root.Entries) > 0) {
		l.visit("", nil, root)
	}
	if l.nameBytes > maxNameBytes {
		return nil
	}
	return l.settings
}

type lister struct {
	settings  format.Settings
	isSecret  func(*Node) bool
	nameBytes int
}

func (l *lister) visit(path string, keys []string, n *Node) {
	const stringHeader = 16
	l.nameBytes += len(path) + stringHeader*len(keys)
	isMap := func(item Entry) bool { return item.Value.Kind == Map }
	switch {
	case l.nameBytes > maxNameBytes:
	case n.Kind == Map && len(n.Entries) > 0 && n.Tag == "":
		if path != "" {
			path += "."
		}
		for _, entry := range n.Entries {
			l.visit(path+pathKey(entry.Key), append(keys, entry.Key.Text), entry.Value)
		}
	case n.Kind == List && n.Tag == "" && slices.ContainsFunc(n.Entries, isMap):
		for i, item := range n.Entries {
			l.visit(path+"["+strconv.Itoa(i)+"]", keys, item.Value)
		}
	default:
		if path == "" {
			path = "(content)"
		}
		l.settings[path] = format.Setting{
			Keys:      slices.Clone(keys),
			Values:    []string{n.String()},
			Printable: true,
			Secret:    l.isSecret(n),
		}
	}
}

var bareKey = regexp.MustCompile(`^[\pL_/][^."\[]*$`)

// pathKey quotes a key only where it would be taken for two keys, or for one that is not text.
func pathKey(key *Node) string {
	if key.Kind == String && (!bareKey.MatchString(key.Text) || reservedWord.MatchString(key.Text)) {
		return strconv.Quote(key.Text)
	}
	return printable(key.Text)
}
