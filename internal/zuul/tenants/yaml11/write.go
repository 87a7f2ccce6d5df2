package yaml11

import (
	"strconv"
	"strings"
)

// maxSimpleKey is below the 1,024 characters after which a parser no longer takes text for a key.
const maxSimpleKey = 1000

// Marshal writes n in block style, as managesf lays it out.
//
// The result is ASCII, since Zuul decodes its file by the locale, and text is unquoted only where no version
// of YAML reads it as anything else. A library's emitter gives neither, and needs a second, larger tree.
func Marshal(n *Node) []byte {
	return appendBlock(nil, n, 0)
}

// appendBlock writes n from the middle of a line; its further lines start at indent.
func appendBlock(out []byte, n *Node, indent int) []byte {
	if len(n.Items) == 0 {
		return append(appendFlow(out, n), '\n')
	}
	for i := 0; i < len(n.Items); i++ {
		if i > 0 {
			out = appendIndent(out, indent)
		}
		if n.Kind == List {
			out = appendBlock(append(out, "- "...), &n.Items[i], indent+2)
		} else {
			out = appendPair(out, &n.Items[i], &n.Items[i+1], indent)
			i++
		}
	}
	return out
}

func appendPair(out []byte, key, value *Node, indent int) []byte {
	start := len(out)
	out = appendFlow(out, key)
	if len(out)-start > maxSimpleKey {
		out = appendIndent(appendBlock(append(out[:start], "? "...), key, indent), indent)
		return appendBlock(append(out, ": "...), value, indent+2)
	}
	if len(value.Items) == 0 {
		return appendBlock(append(out, ": "...), value, indent)
	}
	if value.Kind == Map {
		indent += 2
	}
	return appendBlock(appendIndent(append(out, ":\n"...), indent), value, indent)
}

func appendIndent(out []byte, indent int) []byte {
	for range indent {
		out = append(out, ' ')
	}
	return out
}

// String returns n on one line, in ASCII.
func (n *Node) String() string { return string(appendFlow(nil, n)) }

func appendFlow(out []byte, n *Node) []byte {
	switch n.Kind {
	case Null:
		return append(out, "null"...)
	case Bool:
		return strconv.AppendBool(out, n.True())
	case Int, Float:
		return append(out, n.Text...)
	case List:
		return append(appendItems(append(out, '['), n), ']')
	case Map:
		return append(appendItems(append(out, '{'), n), '}')
	default:
		return appendText(out, n.Text)
	}
}

func appendItems(out []byte, n *Node) []byte {
	for i := range n.Items {
		if n.Kind == Map && i%2 == 1 {
			out = append(out, ": "...)
		} else if i > 0 {
			out = append(out, ", "...)
		}
		out = appendFlow(out, &n.Items[i])
	}
	return out
}

func appendText(out []byte, text string) []byte {
	plain := resolve(text) == Text && (len(text) > 1 || !strings.ContainsAny(text, "yYnN"))
	for i, c := range []byte(text) {
		switch {
		case c < ' ' || c > '~':
			// Each escape that Go writes for valid UTF-8 means the same in YAML.
			return strconv.AppendQuoteToASCII(out, text)
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_':
		case i == 0 || strings.IndexByte("0123456789-./", c) < 0:
			plain = false
		}
	}
	if plain {
		return append(out, text...)
	}
	out = append(out, '\'')
	return append(append(out, strings.ReplaceAll(text, "'", "''")...), '\'')
}
