package yamldoc

import (
	"encoding/base64"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// JSON converts a node the way kubectl reads it: 0440 is octal, yes, no, y, n, on and off are booleans
// (as keys too), and a date is text. Unlike kubectl it keeps the keys' order and every digit of a large integer.
// A nil node is null. file names the input in errors.
func JSON(file string, n *yaml.Node) ([]byte, error) {
	if n == nil {
		return []byte("null"), nil
	}
	return appendJSON(nil, file, n)
}

func appendJSON(out []byte, file string, n *yaml.Node) ([]byte, error) {
	var err error
	n = Resolve(n)
	switch n.Kind {
	case yaml.MappingNode:
		return appendObject(out, file, n)
	case yaml.SequenceNode:
		out = append(out, '[')
		for i, item := range n.Content {
			if i > 0 {
				out = append(out, ',')
			}
			out, err = appendJSON(out, file, item)
			if err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	}
	text, isString, err := scalar(n)
	if err != nil {
		return nil, Errorf(file, n, "%v", err)
	}
	if !isString {
		return append(out, text...), nil
	}
	return appendString(out, file, n, text)
}

func appendObject(out []byte, file string, n *yaml.Node) ([]byte, error) {
	entries := pairs(n, true)
	keys := make(map[string]*yaml.Node, len(entries))
	out = append(out, '{')
	for i, entry := range entries {
		if i > 0 {
			out = append(out, ',')
		}
		name, isString, err := scalar(entry.Key)
		if err != nil || !isString && name == "null" {
			return nil, Errorf(file, entry.Key, "key %q is not read as text; quote it", entry.Key.Value)
		}
		if other := keys[name]; other != nil {
			return nil, Errorf(file, entry.Key, "key %q and key %q on line %d are both read as %s; quote them",
				entry.Key.Value, other.Value, other.Line, name)
		}
		keys[name] = entry.Key
		out, err = appendString(out, file, entry.Key, name)
		if err != nil {
			return nil, err
		}
		out, err = appendJSON(append(out, ':'), file, entry.Value)
		if err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func appendString(out []byte, file string, at *yaml.Node, text string) ([]byte, error) {
	out, err := jsontext.AppendQuote(out, text)
	if err != nil {
		return nil, Errorf(file, at, "this value is not UTF-8 text, so Kubernetes cannot carry it as a string")
	}
	return out, nil
}

// scalar returns a scalar's text if it is a string, and otherwise its JSON.
func scalar(n *yaml.Node) (text string, isString bool, err error) {
	if n.Style == 0 {
		return plain(n.Value)
	}
	switch n.ShortTag() {
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(n.Value)
		if err != nil {
			return "", false, errors.New("this !!binary value is not base64")
		}
		return string(data), true, nil
	case "!!null", "!!bool", "!!int", "!!float":
		text, isString, err = plain(n.Value)
		if isString {
			err = errors.New("this value is not a " + n.ShortTag())
		}
		return text, false, err
	}
	return n.Value, true, nil
}

var (
	decimal  = regexp.MustCompile(`^[-+]?[1-9][0-9]*$`)
	floating = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)
)

// plain is scalar for unquoted text.
func plain(value string) (text string, isString bool, err error) {
	switch value {
	case "", "~", "null", "Null", "NULL":
		return "null", false, nil
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return "true", false, nil
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return "false", false, nil
	case ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
		return "", false, errors.New("JSON has no infinity or NaN; quote the value to make it text")
	}
	if !strings.ContainsAny(value[:1], "+-.0123456789") {
		return value, true, nil
	}
	digits := strings.ReplaceAll(value, "_", "")
	if decimal.MatchString(digits) {
		return strings.TrimPrefix(digits, "+"), false, nil
	}
	if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return strconv.FormatInt(i, 10), false, nil
	}
	if u, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return strconv.FormatUint(u, 10), false, nil
	}
	if f, err := strconv.ParseFloat(digits, 64); err == nil && floating.MatchString(digits) {
		if f == math.Trunc(f) && math.Abs(f) < 1e21 {
			return strconv.FormatFloat(f, 'f', -1, 64), false, nil
		}
		return jsontext.Float(f).String(), false, nil
	}
	return value, true, nil
}
