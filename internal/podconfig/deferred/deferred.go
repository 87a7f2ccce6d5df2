package deferred

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

const formatVersion = 1

// stored is what a revision holds. Pods are restarted when its bytes change, so zero fields are left out:
// a field that a later release adds to render.Input then changes nothing until it is used.
type stored struct {
	Version int `json:"v"`
	// Input lacks the base, and the fields that are stored below.
	Input      render.Input `json:"input"`
	Values     []value      `json:"values"`
	SchemaName string       `json:"schemaName"`
	// SchemaData is the ConfigSchema's spec.data.
	SchemaData []byte `json:"schemaData"`
}

type value struct {
	Ref  render.Ref `json:"ref"`
	Data []byte     `json:"data"`
}

// Encode returns all of an input but its base. The same input gives the same bytes.
func Encode(in render.Input) ([]byte, error) {
	s := stored{Version: formatVersion, Input: in}
	s.Input.Base, s.Input.BaseUnknown, s.Input.DropIns, s.Input.Variables = nil, false, nil, nil
	s.Input.Values, s.Input.Schema = nil, nil
	for _, ref := range slices.SortedFunc(maps.Keys(in.Values), compareRefs) {
		s.Values = append(s.Values, value{ref, in.Values[ref]})
	}
	if in.Schema != nil {
		s.SchemaName, s.SchemaData = in.Schema.Name(), in.Schema.Data()
	}
	return json.Marshal(s, json.Deterministic(true), json.OmitZeroStructFields(true))
}

func compareRefs(a, b render.Ref) int {
	return strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
}

// Decode returns the input that Encode was given, with no base.
func Decode(data []byte) (render.Input, error) {
	var s stored
	// The decoder's error could quote a value from a Secret.
	err := json.Unmarshal(data, &s, json.RejectUnknownMembers(true))
	if err != nil || s.Version != formatVersion {
		return render.Input{}, fmt.Errorf(
			"the revision is not in format %d; delete the pod, to get one that matches", formatVersion)
	}
	in := s.Input
	in.Values = make(map[render.Ref][]byte, len(s.Values))
	for _, v := range s.Values {
		in.Values[v.Ref] = v.Data
	}
	if s.SchemaData == nil {
		return in, nil
	}
	config := &v1alpha1.ConfigSchema{Spec: v1alpha1.ConfigSchemaSpec{Data: s.SchemaData}}
	config.Name = s.SchemaName
	in.Schema, err = schema.Load(config)
	return in, err
}
