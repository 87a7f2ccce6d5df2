package promises

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
)

// Objects is the ConfigMaps and Secrets among a command's files. One with no namespace is in every namespace.
type Objects []manifest.Document

func (o Objects) find(kind, namespace, name string, into any) error {
	for _, d := range slices.Backward(o) {
		if d.Kind == kind && d.Group() == "" && d.Name == name && (d.Namespace == "" || d.Namespace == namespace) {
			return d.DecodeKnown(into)
		}
	}
	return fmt.Errorf("%w; give it with -f", promise.ErrNotFound)
}

// ConfigMap implements promise.Objects.
func (o Objects) ConfigMap(_ context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	var configMap corev1.ConfigMap
	return &configMap, o.find("ConfigMap", namespace, name, &configMap)
}

// Secret implements promise.Objects.
func (o Objects) Secret(_ context.Context, namespace, name string) (*corev1.Secret, error) {
	var secret corev1.Secret
	err := o.find("Secret", namespace, name, &secret)
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, text := range secret.StringData {
		secret.Data[key] = []byte(text)
	}
	return &secret, err
}

func isKratix(d manifest.Document, kind string) bool {
	return d.Group() == promise.Kratix.Group && d.Kind == kind
}
