package setflag

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxHoles bounds the nulls that one assignment's indexes may leave in lists, for later ones to fill.
const maxHoles = 100

var errTooManyHoles = fmt.Errorf("--set: the indexes are more than %d items past the ends of their lists; "+
	"an index counts the PodConfig's own items, so to change an item of the file, use editList", maxHoles)

// Apply returns a JSON document with the assignment made. It creates the mappings and lists on the way,
// in place of whatever else is there, and leaves the rest of the document as it is.
func (a Assignment) Apply(document jsontext.Value) (jsontext.Value, error) {
	return a.apply(document, maxHoles)
}

func (a Assignment) apply(document jsontext.Value, holesLeft int) (jsontext.Value, error) {
	if len(a.Path) == 0 {
		return a.Value, nil
	}
	step, rest := a.Path[0], Assignment{Path: a.Path[1:], Value: a.Value}
	if step.Key == "" {
		return rest.applyToItem(document, step.Index, holesLeft)
	}

	members := map[string]jsontext.Value{}
	if document.Kind() == '{' {
		if err := json.Unmarshal(document, &members); err != nil {
			return nil, err
		}
	}
	member, err := rest.apply(members[step.Key], holesLeft)
	if err != nil {
		return nil, err
	}
	members[step.Key] = member
	return json.Marshal(members, json.Deterministic(true))
}

func (a Assignment) applyToItem(list jsontext.Value, index, holesLeft int) (jsontext.Value, error) {
	var items []jsontext.Value
	if list.Kind() == '[' {
		if err := json.Unmarshal(list, &items); err != nil {
			return nil, err
		}
	}
	holesLeft -= max(0, index-len(items))
	if holesLeft < 0 {
		return nil, errTooManyHoles
	}
	for len(items) <= index {
		items = append(items, jsontext.Value("null"))
	}
	item, err := a.apply(items[index], holesLeft)
	if err != nil {
		return nil, err
	}
	items[index] = item
	return json.Marshal(items)
}
