package plan

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// Object is a Secret or a ConfigMap.
type Object struct {
	Kind               render.RefKind
	Name, UID, Version string
	Data               map[string][]byte
	Immutable          bool
	// digests stand in for the values that WithoutValues has dropped.
	digests map[string]string
}

// SecretObject returns a Secret as a plan's input.
func SecretObject(s *corev1.Secret) *Object {
	return &Object{
		Kind: render.Secret, Name: s.Name, UID: string(s.UID), Version: s.ResourceVersion,
		Data: withText(s.Data, s.StringData), Immutable: ptr.Deref(s.Immutable, false),
	}
}

// ConfigMapObject returns a ConfigMap as a plan's input.
func ConfigMapObject(m *corev1.ConfigMap) *Object {
	return &Object{
		Kind: render.ConfigMap, Name: m.Name, UID: string(m.UID), Version: m.ResourceVersion,
		Data: withText(m.BinaryData, m.Data), Immutable: ptr.Deref(m.Immutable, false),
	}
}

// WithoutValues returns a ConfigMap with all that a plan needs in order to mount it.
func (o *Object) WithoutValues() *Object {
	keys := *o
	keys.Data, keys.digests = map[string][]byte{}, map[string]string{}
	for key, value := range o.Data {
		keys.Data[key], keys.digests[key] = nil, digest(value)
	}
	return &keys
}

// keysOnly are inputs whose objects may lack their values.
type keysOnly struct{ Inputs }

func (in keysOnly) Object(kind render.RefKind, name string) (*Object, error) {
	return in.Keys(kind, name)
}

func withText(binary map[string][]byte, text map[string]string) map[string][]byte {
	data := make(map[string][]byte, len(binary)+len(text))
	maps.Copy(data, binary)
	for key, value := range text {
		data[key] = []byte(value)
	}
	return data
}

// key returns the value of a key. A nil object has none.
func (o *Object) key(name string) ([]byte, bool) {
	if o == nil {
		return nil, false
	}
	value, ok := o.Data[name]
	return value, ok
}

// DescribeMissing says what is missing for ref, given its object, or is empty if nothing is.
func DescribeMissing(object *Object, ref render.Ref) string {
	if _, found := object.key(ref.Key); !found && ref.Shared {
		return describeMissingShared(object, ref)
	}
	if object == nil {
		return fmt.Sprintf("%s %q does not exist in this namespace; create it", ref.Kind, ref.Name)
	}
	if _, found := object.Data[ref.Key]; !found {
		return fmt.Sprintf("%s %q has no key %q; add it", ref.Kind, ref.Name, ref.Key)
	}
	return ""
}
