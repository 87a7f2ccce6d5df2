package cluster

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/promise"
)

// Objects reads ConfigMaps and Secrets from the API server.
type Objects struct{ Reader client.Reader }

// ConfigMap implements promise.Objects.
func (c Objects) ConfigMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	var configMap corev1.ConfigMap
	return &configMap, c.get(ctx, namespace, name, &configMap)
}

// Secret implements promise.Objects.
func (c Objects) Secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	var secret corev1.Secret
	return &secret, c.get(ctx, namespace, name, &secret)
}

func (c Objects) get(ctx context.Context, namespace, name string, into client.Object) error {
	switch err := c.Reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into); {
	case apierrors.IsNotFound(err):
		return promise.ErrNotFound
	case apierrors.IsForbidden(err):
		return errors.New("reading it is forbidden")
	default:
		return err
	}
}
