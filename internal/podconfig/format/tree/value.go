package tree

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Value returns the tree as encoding/json would decode it, with json.Number for numbers. YAML 1.1's
// yes, no, on and off are booleans. Dates, infinities and values with a tag are their text.
func (n *Node) Value() any {
	switch n.Kind {
	case Null:
		return nil
	case List:
		items := make([]any, len(n.Entries))
		for i, item := range n.Entries {
			items[i] = item.Value.Value()
		}
		return items
	case Map:
		members := make(map[string]any, len(n.Entries))
		for _, entry := range n.Entries {
			members[entry.Key.Text] = entry.Value.Value()
		}
		return members
	case Number:
		return number(n.Text)
	case Bool, Verbatim:
		switch strings.ToLower(n.Text) {
		case "true", "yes", "on":
			return true
		case "false", "no", "off":
			return false
		}
	case String:
	}
	return n.Text
}

// number reads YAML's and TOML's spellings, such as 0x1f and 1_000.
func number(spelling string) any {
	digits := strings.ReplaceAll(spelling, "_", "")
	if integer, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return json.Number(strconv.FormatInt(integer, 10))
	}
	float, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsInf(float, 0) || math.IsNaN(float) {
		return spelling
	}
	return json.Number(strconv.FormatFloat(float, 'g', -1, 64))
}

// JSON returns the JSON of Value, with the keys in order.
func (n *Node) JSON() ([]byte, error) {
	asNumber := jsonv2.MarshalFunc(func(number json.Number) ([]byte, error) { return jsontext.Value(number), nil })
	return jsonv2.Marshal(n.Value(), jsonv2.Deterministic(true), jsonv2.WithMarshalers(asNumber))
}
