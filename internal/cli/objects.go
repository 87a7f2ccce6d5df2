package cli

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// Objects writes Kubernetes objects for kubectl to read: as YAML documents or, with asJSON, as one v1 List.
// It writes nothing if any of them fails.
func (p *Printer) Objects(objects []jsontext.Value, asJSON bool) error {
	if asJSON {
		return p.JSON(struct {
			APIVersion string           `json:"apiVersion"`
			Kind       string           `json:"kind"`
			Items      []jsontext.Value `json:"items"`
		}{"v1", "List", objects})
	}
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		var err error
		documents[i], err = yamldoc.Format(object)
		if err != nil {
			return err
		}
	}
	return p.Data(bytes.Join(documents, []byte("---\n")))
}

// Encode returns a typed Kubernetes object's JSON as kubectl prints it: keys sorted, and unset fields left out.
func Encode(object any) (jsontext.Value, error) {
	data, err := json.Marshal(object, jsonv1.OmitEmptyWithLegacySemantics(true))
	if err != nil {
		return nil, err
	}
	value := jsontext.Value(data)
	err = value.Format(jsontext.ReorderRawObjects(true))
	return value, err
}
