package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// maxPathBytes bounds the keys from the top of a conf down to any value, and so its depth.
const maxPathBytes = 1024

// node is a JSON value from a layer's Conf. A nil node is null.
type node struct {
	kind jsontext.Kind
	// text is a scalar's value.
	text  string
	items []*node
	// members leaves out nulls, since null means "not set here".
	members map[string]*node
	// nulls names the members that were null.
	nulls []string
}

func (n *node) is(kind jsontext.Kind) bool { return n != nil && n.kind == kind }

func (n *node) get(key string) *node {
	if n == nil {
		return nil
	}
	return n.members[key]
}

// without returns a map without one of its members. Any other node is returned as it is.
func (n *node) without(key string) *node {
	if n.get(key) == nil {
		return n
	}
	rest := *n
	rest.members = maps.Clone(n.members)
	delete(rest.members, key)
	return &rest
}

func (n *node) keys() []string {
	if n == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(n.members))
}

// kindName names the node's kind for a message.
func (n *node) kindName() string {
	if n == nil {
		return "null"
	}
	switch n.kind {
	case '{':
		return "a map"
	case '[':
		return "a list"
	case '"':
		return "text"
	case '0':
		return "a number"
	}
	return "a boolean"
}

// setsNothing reports whether n holds only nulls and empty maps, as a chart's placeholders do.
func (n *node) setsNothing() bool {
	if !n.is('{') {
		return n == nil
	}
	for _, member := range n.members {
		if !member.setsNothing() {
			return false
		}
	}
	return true
}

func parseConf(conf []byte) (*node, error) {
	if len(conf) == 0 {
		return nil, nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(conf))
	root, err := readNode(decoder, 0)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the value")
	}
	return root, nil
}

func readNode(decoder *jsontext.Decoder, pathBytes int) (*node, error) {
	if pathBytes > maxPathBytes {
		return nil, fmt.Errorf("the path to a value is over the limit of %d bytes", maxPathBytes)
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &node{kind: token.Kind()}
	switch n.kind {
	case 'n':
		return nil, nil
	case '[':
		for decoder.PeekKind() != ']' {
			item, err := readNode(decoder, pathBytes+len("[0]"))
			if err != nil {
				return nil, err
			}
			n.items = append(n.items, item)
		}
	case '{':
		n.members = map[string]*node{}
		for decoder.PeekKind() != '}' {
			token, err = decoder.ReadToken()
			if err != nil {
				return nil, err
			}
			key := token.String()
			member, err := readNode(decoder, pathBytes+1+len(key))
			switch {
			case err != nil:
				return nil, err
			case member == nil:
				n.nulls = append(n.nulls, key)
			default:
				n.members[key] = member
			}
		}
	default:
		n.text = token.String()
		return n, nil
	}
	_, err = decoder.ReadToken()
	return n, err
}

// RefKind is the kind of object that a value is read from.
type RefKind string

// The kinds.
const (
	Secret    RefKind = "Secret"
	ConfigMap RefKind = "ConfigMap"
)

// Ref names one key of a Secret or ConfigMap.
type Ref struct {
	Kind      RefKind
	Name, Key string
	// Shared is true if the object is in Inlay's namespace. Only a ClusterPodConfig's layers make such a Ref.
	Shared bool
}

var refKinds = map[string]RefKind{"secretKeyRef": Secret, "configMapKeyRef": ConfigMap}

// Refs returns every key that a config's Conf for one file reads, sorted.
func Refs(config podconfig.Key, conf []byte) []Ref {
	root, _ := parseConf(conf) // File reports a conf that cannot be read
	found := map[Ref]bool{}
	root.addRefs(config, found)
	return slices.SortedFunc(maps.Keys(found), func(a, b Ref) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key))
	})
}

func (n *node) addRefs(config podconfig.Key, found map[Ref]bool) {
	if n == nil {
		return
	}
	for _, item := range n.items {
		item.addRefs(config, found)
	}
	for key, member := range n.members {
		if ref, ok := member.ref(config, refKinds[key]); ok {
			found[ref] = true
		} else if key != "literal" {
			member.addRefs(config, found)
		}
	}
}

// ref reads {name, key}.
func (n *node) ref(config podconfig.Key, kind RefKind) (Ref, bool) {
	name, key := n.get("name"), n.get("key")
	if kind == "" || !name.is('"') || !key.is('"') || name.text == "" || key.text == "" || len(n.members) != 2 {
		return Ref{}, false
	}
	return Ref{kind, name.text, key.text, config.ClusterWide()}, true
}
