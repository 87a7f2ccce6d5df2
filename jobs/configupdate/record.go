package configupdate

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
)

// maxKeptSize leaves room in a Secret for the rest of the record.
const maxKeptSize = corev1.MaxSecretSize - 16<<10

const component = "config-update"

var applyOptions = metav1.ApplyOptions{FieldManager: component}

// owner makes an object go when the ZuulTenantConfig does.
func (r *run) owner() *metav1ac.OwnerReferenceApplyConfiguration {
	return metav1ac.OwnerReference().WithAPIVersion(v1alpha1.GroupVersion.String()).
		WithKind(v1alpha1.ZuulTenantConfigKind).WithName(r.Name).WithUID(r.config.UID)
}

func (r *run) readRecord(ctx context.Context) error {
	name := agentapi.RecordName(r.Name)
	secret, err := r.kube.CoreV1().Secrets(r.Namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the record: %w", err)
	}
	r.secret = secret
	if r.record, err = agentapi.ParseRecord(secret.Data[agentapi.RecordKey]); err != nil {
		return fmt.Errorf("reading Secret %s: %w; to start afresh, delete it and run with --full", name, err)
	}
	return nil
}

// writeRecord stores the record, and keep as the applied file unless it is nil.
// It fails if another run has written since this one read.
func (r *run) writeRecord(ctx context.Context, record agentapi.Record, keep *file) error {
	record.Version = agentapi.RecordVersion
	data := map[string][]byte{}
	if r.secret != nil {
		maps.Copy(data, r.secret.Data)
	}
	var err error
	if data[agentapi.RecordKey], err = json.Marshal(record); err != nil {
		return err
	}
	if keep != nil && (r.record.Applied == nil || r.record.Applied.Digest != keep.digest) {
		if data[agentapi.FileKey], err = compress(keep.Data); err != nil {
			return err
		}
		if len(data[agentapi.FileKey]) > maxKeptSize {
			delete(data, agentapi.FileKey)
			r.Log.Warnf("the file is too large to keep in a Secret, so a scheduler that starts without it needs git")
		}
	}
	if err := r.lease.check(); err != nil {
		return err
	}

	name, secrets := agentapi.RecordName(r.Name), r.kube.CoreV1().Secrets(r.Namespace)
	secret := r.secret.DeepCopy()
	if secret == nil {
		secret, err = secrets.Apply(ctx, corev1ac.Secret(name, r.Namespace).WithOwnerReferences(r.owner()).WithData(data), applyOptions)
	} else if !maps.EqualFunc(secret.Data, data, bytes.Equal) {
		secret.Data = data
		secret, err = secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: component})
	}
	if err != nil {
		return fmt.Errorf("writing the record to Secret %s: %w", name, err)
	}
	r.secret, r.record = secret, record
	return nil
}

func compress(content []byte) ([]byte, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
