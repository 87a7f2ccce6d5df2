package cluster

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/promise"
)

// Objects reads what pipelines use from the API server.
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

// Deployments implements promise.Objects.
func (c Objects) Deployments(ctx context.Context) ([]appsv1.Deployment, error) {
	var list appsv1.DeploymentList
	err := c.Reader.List(ctx, &list, client.InNamespace(promise.SystemNamespace))
	if apierrors.IsForbidden(err) {
		return nil, errors.New("listing Deployments in " + promise.SystemNamespace + " is forbidden")
	}
	return list.Items, err
}

func (c Objects) get(ctx context.Context, namespace, name string, into client.Object) error {
	if namespace == promise.RequestNamespace {
		return errors.New("it is in the namespace of each request")
	}
	err := c.Reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into)
	switch {
	case apierrors.IsNotFound(err):
		return promise.ErrNotFound
	case apierrors.IsForbidden(err):
		return errors.New("reading it is forbidden")
	}
	return err
}
