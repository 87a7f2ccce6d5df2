package cli

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// Objects writes Kubernetes objects, typed or as jsontext.Value, for kubectl to read:
// as YAML documents or, with asJSON, as one v1 List. It writes nothing if any of them fails.
func (p *Printer) Objects(objects []any, asJSON bool) error {
	items := make([]jsontext.Value, len(objects))
	for i, object := range objects {
		var err error
		if items[i], err = json.Marshal(object, json.Deterministic(true)); err != nil {
			return err
		}
	}
	if asJSON {
		return p.JSON(struct {
			APIVersion string           `json:"apiVersion"`
			Kind       string           `json:"kind"`
			Items      []jsontext.Value `json:"items"`
		}{"v1", "List", items})
	}
	documents := make([][]byte, len(items))
	for i, item := range items {
		var err error
		if documents[i], err = yamldoc.Format(item); err != nil {
			return err
		}
	}
	return p.Data(bytes.Join(documents, []byte("---\n")))
}
