package setflag

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Helm's own limits.
const (
	maxDepth = 30
	maxIndex = 65536
)

// Step is one part of a path: a key of a mapping or, if Key is empty, an index into a list.
type Step struct {
	Key   string
	Index int
}

// Assignment is one path=value.
type Assignment struct {
	Path  []Step
	Value jsontext.Value
}

// Parse reads comma-separated assignments. A backslash escapes the next character, a[0] indexes a list, and {x,y}
// is a list. true, false, null and whole numbers without a leading zero keep their type, unless asText is set,
// as for --set-string.
func Parse(text string, asText bool) ([]Assignment, error) {
	s := scanner{rest: text}
	var assignments []Assignment
	for s.rest != "" {
		path, err := s.path()
		if err != nil {
			return nil, err
		}
		value, err := s.value(asText)
		if err != nil {
			return nil, err
		}
		assignments = append(assignments, Assignment{Path: path, Value: value})
	}
	return assignments, nil
}

// Steps returns the steps of a path, as far as it is one.
func Steps(path string) []Step {
	s := scanner{rest: path + "="}
	steps, _ := s.path()
	return steps
}

type scanner struct{ rest string }

// until consumes text through the first unescaped character of stops, which it returns, or 0 at the end.
func (s *scanner) until(stops string) (text string, stop byte) {
	var out []byte
	for escaped := false; s.rest != ""; {
		c := s.rest[0]
		s.rest = s.rest[1:]
		if !escaped && strings.IndexByte(stops, c) >= 0 {
			return string(out), c
		}
		escaped = !escaped && c == '\\'
		if !escaped {
			out = append(out, c)
		}
	}
	return string(out), 0
}

// path reads through the =. With an error, it returns the steps before it.
func (s *scanner) path() ([]Step, error) {
	var path []Step
	for len(path) < maxDepth {
		key, stop := s.until(".[=,")
		if key == "" {
			return path, errors.New(`a path has an empty key; write \. for a dot within a key`)
		}
		path = append(path, Step{Key: key})
		for stop == '[' && len(path) < maxDepth {
			digits, _ := s.until("]")
			index, err := strconv.Atoi(digits)
			var junk string
			junk, stop = s.until(".[=,")
			if err != nil || junk != "" || index < 0 || index > maxIndex {
				return path, fmt.Errorf("an index must be a number from 0 to %d, as in mounts[0].name", maxIndex)
			}
			path = append(path, Step{Index: index})
		}
		switch stop {
		case '=':
			return path, nil
		case ',', 0:
			return path, errors.New(`a path has no value; write path=value, and a comma within a value as \,`)
		}
	}
	return path, fmt.Errorf("a path is deeper than the limit of %d", maxDepth)
}

func (s *scanner) value(asText bool) (jsontext.Value, error) {
	var isList bool
	s.rest, isList = strings.CutPrefix(s.rest, "{")
	if !isList {
		text, _ := s.until(",")
		return typed(text, asText)
	}
	var items []jsontext.Value
	for {
		text, stop := s.until(",}")
		if stop == 0 {
			return nil, errors.New(`a list lacks its closing }; write a value that starts with { as \{`)
		}
		item, err := typed(text, asText)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
		if stop == '}' {
			s.rest = strings.TrimPrefix(s.rest, ",")
			return json.Marshal(items)
		}
	}
}

func typed(text string, asText bool) (jsontext.Value, error) {
	if !asText {
		word := strings.ToLower(text)
		if word == "true" || word == "false" || word == "null" || word == "0" {
			return jsontext.Value(word), nil
		}
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && text[0] != '0' {
			return strconv.AppendInt(nil, n, 10), nil
		}
	}
	quoted, err := jsontext.AppendQuote(nil, text)
	if err != nil {
		return nil, errors.New("a value is not UTF-8 text")
	}
	return quoted, nil
}
