package store

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

const logKey = "log"

// A log may quote a password, so it is kept in a Secret. Each workload has one, for its last failure.
func logName(w *inputs.Workload) string { return plan.Prefix + "log-" + string(w.UID) }

// SaveLog stores the end of the log of the container that made a workload's update fail.
func SaveLog(ctx context.Context, api client.Client, w *inputs.Workload, log []byte) error {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       w.Namespace,
			Name:            logName(w),
			Labels:          map[string]string{v1alpha1.LogLabel: "true", managedByLabel: "inlay"},
			OwnerReferences: OwnedBy(&w.Metadata),
		},
		Data: map[string][]byte{logKey: log},
	}
	err := api.Create(ctx, secret.DeepCopy())
	if apierrors.IsAlreadyExists(err) {
		err = api.Patch(ctx, secret, client.Merge)
	}
	if err != nil {
		return fmt.Errorf("storing the log of %s/%s: %w", w.Kind, w.Name, err)
	}
	return nil
}

// Log returns what SaveLog stored, or nil.
func Log(ctx context.Context, api client.Reader, w *inputs.Workload) ([]byte, error) {
	var secret corev1.Secret
	err := api.Get(ctx, client.ObjectKey{Namespace: w.Namespace, Name: logName(w)}, &secret)
	return secret.Data[logKey], client.IgnoreNotFound(err)
}

// DeleteLog deletes a workload's log, if it has one.
func DeleteLog(view *inputs.View, w *inputs.Workload) error {
	secret, err := view.Metadata[inputs.SecretKind].Get(view.Context(), w.Namespace, logName(w))
	if secret == nil {
		return err
	}
	return Delete(view, secret)
}
