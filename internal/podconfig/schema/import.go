package schema

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/text"
)

// maxInputBytes is forty times nova's output.
const maxInputBytes = 32 << 20

// Import makes a ConfigSchema from a JSON Schema, or from what oslo-config-generator prints. Either may be JSON or
// YAML. Warnings printed around the generator's document are skipped.
func Import(name string, content []byte) (*v1alpha1.ConfigSchema, error) {
	faults := validation.IsDNS1123Subdomain(name)
	if len(faults) > 0 {
		return nil, fmt.Errorf("%q cannot name a ConfigSchema: use lower-case letters, digits, '-' and '.'", name)
	}
	doc, err := read(content)
	if err != nil {
		return nil, err
	}
	data, err := pack(doc)
	if err != nil {
		return nil, fmt.Errorf("the schema cannot be stored: %w", err)
	}
	s, err := doc.open(name)
	if err != nil {
		return nil, fmt.Errorf("the schema cannot be used: %w", err)
	}
	count := 0
	for range s.options() {
		count++
	}
	return &v1alpha1.ConfigSchema{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ConfigSchemaKind},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.ConfigSchemaSpec{Options: int32(count), Data: data},
	}, nil
}

func read(content []byte) (stored, error) {
	if len(content) > maxInputBytes {
		return stored{}, fmt.Errorf("the schema is over the limit of %d MiB", maxInputBytes>>20)
	}
	content = text.Decode(content)
	start := documentStart.FindIndex(content)
	if start == nil {
		document, err := readJSONSchema(content)
		return stored{Version: jsonVersion, JSONSchema: document}, err
	}
	output, err := decodeGenerated(content, start[0])
	if err != nil {
		return stored{}, err
	}
	sections := output.sections()
	if len(sections) == 0 {
		return stored{}, errors.New("the generator's output holds no options; " +
			"check each --namespace, as the generator only warns of one that it cannot load")
	}
	return stored{Version: osloVersion, Sections: sections}, nil
}
