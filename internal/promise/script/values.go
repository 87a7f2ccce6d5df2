package script

import (
	"slices"
	"strconv"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

type truth uint8

const (
	maybe truth = iota
	yes
	no
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) invertedIf(invert bool) truth {
	if invert && t != maybe {
		return truthOf(t == no)
	}
	return t
}

// value is what an expression yields.
type value struct {
	text  string
	items []value
	truth truth
	// fixed says that text is Kratix's workflow type or action, and so can decide a branch.
	fixed bool
	// keyword is the name under which it is passed as an argument.
	keyword string
}

var unknown = value{text: evidence.Unknown}

func (v value) isObject() bool {
	return strings.Contains(v.text, evidence.WholeObject) || strings.Contains(v.text, evidence.ObjectSpec)
}

func (v value) isRelevant() bool {
	return v.isObject() || strings.Contains(v.text, "static") || strings.Contains(v.text, "dependencies.yaml") ||
		strings.Contains(v.text, "object.yaml")
}

// element returns the item of a list that matters most.
func (v value) element() value {
	if i := slices.IndexFunc(v.items, value.isRelevant); i >= 0 {
		return v.items[i]
	}
	if v.isRelevant() {
		return v
	}
	return unknown
}

// member returns the value of the last name of a dotted path.
func (w *walker) member(receiver value, path []string) value {
	last := path[len(path)-1]
	switch {
	case isEnvironment(path[:len(path)-1]) && last == strings.ToUpper(last):
		return w.getenv(last, unknown)
	case slices.Equal(path, []string{"os", "path"}): // not a variable called path
		return unknown
	case receiver.isObject():
		return w.field(receiver, last)
	case last == "argv" || last == "ARGV" || last == "$ARGV" || last == "$argv" || last == "Args":
		return value{text: evidence.Unknown, items: w.argv.items}
	case last == "stdin" || last == "STDIN" || last == "$stdin":
		return value{text: w.stdin}
	case last == "__file__" || last == "__FILE__":
		return value{text: w.source.File}
	case last == "parent" && evidence.Known(receiver.text):
		return value{text: w.concat(receiver.text, "/..")}
	}
	if i := slices.IndexFunc(receiver.items, func(item value) bool { return item.keyword == last }); i >= 0 {
		return receiver.items[i]
	}
	if v, ok := w.vars[last]; ok {
		v.keyword = ""
		return v
	}
	return unknown
}

func isEnvironment(path []string) bool {
	return len(path) > 0 && slices.Contains([]string{"environ", "ENV", "$ENV", "$_ENV", "env"}, path[len(path)-1])
}

func (w *walker) getenv(name string, fallback value) value {
	if text, ok := w.host.Getenv(name); ok {
		return value{text: text, fixed: strings.HasPrefix(name, "KRATIX_WORKFLOW_")}
	}
	return value{text: fallback.text}
}

func (w *walker) index(of value, path []string, keys []value) value {
	if len(keys) != 1 {
		return of.element()
	}
	key := keys[0]
	n, err := strconv.Atoi(key.text)
	switch i := slices.IndexFunc(of.items, func(item value) bool { return item.keyword == key.text }); {
	case isEnvironment(path):
		return w.getenv(key.text, unknown)
	case of.isObject():
		return w.field(of, key.text)
	case err == nil && n >= 0 && n < len(of.items):
		return of.items[n]
	case i >= 0:
		return of.items[i]
	}
	return value{text: evidence.Unknown}
}

// field follows a step, or a dotted path of them, into the object.
func (w *walker) field(of value, keys string) value {
	for key := range strings.SplitSeq(strings.TrimPrefix(keys, "."), ".") {
		switch whole := strings.Contains(of.text, evidence.WholeObject); {
		case whole && key == "kind" && w.getenv("KRATIX_WORKFLOW_TYPE", unknown).text == "promise":
			of = value{text: "Promise", fixed: true}
		case whole && key == "spec":
			of = value{text: evidence.ObjectSpec}
		case whole && !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, key):
			// No Promise has such a field, so this is an attribute of a wrapper, such as an SDK's "data".
		case !whole && of.isObject() && key == "dependencies":
			w.report(Query, "the script")
			return unknown
		default:
			return unknown
		}
	}
	return of
}
