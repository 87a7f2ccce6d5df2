package setflag

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Apply returns a JSON document with the assignment made. It creates the mappings and lists on the way,
// in place of whatever else is there, and leaves the rest of the document as it is.
func (a Assignment) Apply(document jsontext.Value) (jsontext.Value, error) {
	if len(a.Path) == 0 {
		return a.Value, nil
	}
	step, rest := a.Path[0], Assignment{Path: a.Path[1:], Value: a.Value}
	var err error
	if step.Key == "" {
		var items []jsontext.Value
		if document.Kind() == '[' {
			if err := json.Unmarshal(document, &items); err != nil {
				return nil, err
			}
		}
		for len(items) <= step.Index {
			items = append(items, jsontext.Value("null"))
		}
		if items[step.Index], err = rest.Apply(items[step.Index]); err != nil {
			return nil, err
		}
		return json.Marshal(items)
	}
	members := map[string]jsontext.Value{}
	if document.Kind() == '{' {
		if err := json.Unmarshal(document, &members); err != nil {
			return nil, err
		}
	}
	if members[step.Key], err = rest.Apply(members[step.Key]); err != nil {
		return nil, err
	}
	return json.Marshal(members, json.Deterministic(true))
}
