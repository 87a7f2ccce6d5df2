package tree

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// maxNameBytes bounds the names of all settings together. Long keys near the root are repeated in each.
const maxNameBytes = 16 << 20

// labelKeys are the keys by which people tell the maps in a list apart.
var labelKeys = []string{"name", "job_name", "id", "alert", "record", "kind"}

// Origin says where a value came from.
type Origin struct {
	// Config is zero for the base.
	Config podconfig.Key
	// Secret says that any part of the value came from a Secret.
	Secret bool
}

// Settings lists a tree's values by path, such as "server.port", "jobs[name=a].every" or "rules[2].action".
// A list is one setting unless it holds maps. It returns nil if the paths would take too much memory.
// origin may be nil.
func Settings(root *Node, origin func(*Node) Origin) format.Settings {
	if origin == nil {
		origin = func(*Node) Origin { return Origin{} }
	}
	l := lister{settings: format.Settings{}, origin: origin}
	if root != nil && (root.Kind != Map || len(root.Entries) > 0) {
		l.visit(settingName{}, root)
	}
	if l.nameBytes > maxNameBytes {
		return nil
	}
	return l.settings
}

type lister struct {
	settings  format.Settings
	origin    func(*Node) Origin
	nameBytes int
}

// settingName is the way to a value.
type settingName struct {
	path         string
	keys, labels []string
	secretLabel  bool
}

func (l *lister) visit(name settingName, n *Node) {
	const stringHeader = 16
	l.nameBytes += len(name.path) + stringHeader*(len(name.keys)+len(name.labels))
	isMap := func(item Entry) bool { return item.Value.Kind == Map }
	switch {
	case l.nameBytes > maxNameBytes:
	case n.Kind == Map && len(n.Entries) > 0 && n.Tag == "":
		for _, entry := range n.Entries {
			inner := name
			inner.path = strings.TrimPrefix(name.path+"."+pathKey(entry.Key), ".")
			inner.keys = append(inner.keys, entry.Key.Text)
			l.visit(inner, entry.Value)
		}
	case n.Kind == List && n.Tag == "" && slices.ContainsFunc(n.Entries, isMap):
		l.visitItems(name, n)
	default:
		l.add(name, n, l.origin(n))
	}
}

// visitItems names items by a label where they have one, so that removing one does not seem to change those after it.
// The list's own setting then gives their order.
func (l *lister) visitItems(name settingName, list *Node) {
	key, labels := itemLabels(list)
	order := Origin{Config: l.origin(list).Config}
	for i, item := range list.Entries {
		inner := name
		if labels == nil {
			inner.path += "[" + strconv.Itoa(i) + "]"
		} else {
			label := labels[i].Value
			secret := l.origin(label).Secret
			inner.path += "[" + key + "=" + labelText(label) + "]"
			inner.labels = append(inner.labels, label.Text)
			inner.secretLabel = name.secretLabel || secret
			order.Secret = order.Secret || secret
		}
		l.visit(inner, item.Value)
	}
	if labels != nil {
		l.add(name, &Node{Kind: List, Entries: labels}, order)
	}
}

// itemLabels returns the first of labelKeys that has a different scalar in each item, and those scalars.
func itemLabels(list *Node) (string, []Entry) {
	for _, key := range labelKeys {
		var labels []Entry
		seen := map[string]bool{}
		for _, item := range list.Entries {
			label := item.Value.Get(key)
			if label == nil || label.isCollection() || seen[label.Text] {
				break
			}
			labels, seen[label.Text] = append(labels, Entry{Value: label}), true
		}
		if len(labels) == len(list.Entries) {
			return key, labels
		}
	}
	return "", nil
}

func labelText(label *Node) string {
	if strings.ContainsAny(label.Text, `]"`) {
		return strconv.Quote(label.Text)
	}
	return printable(label.Text)
}

func (l *lister) add(name settingName, n *Node, origin Origin) {
	l.settings[cmp.Or(name.path, "(content)")] = format.Setting{
		Keys:        slices.Clone(name.keys),
		Values:      []string{n.String()},
		Printable:   true,
		Labels:      slices.Clone(name.labels),
		Secret:      origin.Secret,
		SecretLabel: name.secretLabel,
		Config:      origin.Config,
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
