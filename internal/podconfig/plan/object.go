package plan

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// Object is a Secret or a ConfigMap.
type Object struct {
	Kind               render.RefKind
	Name, UID, Version string
	Data               map[string][]byte
}

// SecretObject returns a Secret as a plan's input.
func SecretObject(s *corev1.Secret) *Object {
	return &Object{Kind: render.Secret, Name: s.Name, UID: string(s.UID), Version: s.ResourceVersion, Data: withText(s.Data, s.StringData)}
}

// ConfigMapObject returns a ConfigMap as a plan's input.
func ConfigMapObject(m *corev1.ConfigMap) *Object {
	return &Object{Kind: render.ConfigMap, Name: m.Name, UID: string(m.UID), Version: m.ResourceVersion, Data: withText(m.BinaryData, m.Data)}
}

func withText(binary map[string][]byte, text map[string]string) map[string][]byte {
	data := make(map[string][]byte, len(binary)+len(text))
	maps.Copy(data, binary)
	for key, value := range text {
		data[key] = []byte(value)
	}
	return data
}
