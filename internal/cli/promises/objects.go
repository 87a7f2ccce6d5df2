package promises

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
)

// Objects is the objects in a command's files.
// One with no namespace is in every namespace, and a request may be in any.
type Objects []manifest.Document

func (o Objects) find(kind, namespace, name string, into any) error {
	for _, d := range slices.Backward(o) {
		inNamespace := d.Namespace == "" || d.Namespace == namespace || namespace == promise.RequestNamespace
		if d.Kind == kind && d.Group() == "" && d.Name == name && inNamespace {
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

// Deployments implements promise.Objects.
func (o Objects) Deployments(context.Context) ([]appsv1.Deployment, error) {
	var deployments []appsv1.Deployment
	for _, d := range o {
		if d.Kind != "Deployment" || d.Group() != appsv1.GroupName || d.Namespace != promise.SystemNamespace {
			continue
		}
		var deployment appsv1.Deployment
		if err := d.DecodeKnown(&deployment); err != nil {
			return nil, err
		}
		deployments = append(deployments, deployment)
	}
	return deployments, nil
}

func isKratix(d manifest.Document, kind string) bool {
	return d.Group() == promise.Kratix.Group && d.Kind == kind
}
