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
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/inlay-k8s/inlay/internal/agentapi"
)

// maxKeptSize leaves room in a Secret for the rest of the record.
const maxKeptSize = corev1.MaxSecretSize - 16<<10

// recordStore reads and writes the Secret that holds the record and the applied file.
// A write fails if another run has written since this one read.
type recordStore struct {
	secrets         corev1client.SecretInterface
	namespace, name string
	owner           *metav1ac.OwnerReferenceApplyConfiguration
	lease           *lease
	log             *logger

	// current is the record as it was last read or written, and secret is nil while none is stored.
	current agentapi.Record
	secret  *corev1.Secret
}

func (s *recordStore) read(ctx context.Context) error {
	secret, err := s.secrets.Get(ctx, s.name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the record: %w", err)
	}
	record, err := agentapi.ParseRecord(secret.Data[agentapi.RecordKey])
	if err != nil {
		return fmt.Errorf("reading Secret %s: %w; to start afresh, delete it and run with --full", s.name, err)
	}
	s.current, s.secret = record, secret
	return nil
}

// appliedDigest returns "" if no file has been applied.
func (s *recordStore) appliedDigest() string {
	if s.current.Applied == nil {
		return ""
	}
	return s.current.Applied.Digest
}

// keptFile returns the applied file if it has this digest and was small enough to keep, and otherwise nil.
func (s *recordStore) keptFile(digest string) []byte {
	if digest != s.appliedDigest() {
		return nil
	}
	content, _ := s.current.Applied.Unpack(s.secret.Data[agentapi.FileKey])
	return content
}

// setPending records a run whose effect is not known yet, or with nil that there is none.
func (s *recordStore) setPending(ctx context.Context, pending *agentapi.Pending) error {
	return s.write(ctx, agentapi.Record{Applied: s.current.Applied, Pending: pending}, s.cloneData())
}

// setApplied records that Zuul has loaded content, and that nothing is pending.
func (s *recordStore) setApplied(ctx context.Context, applied agentapi.Applied, content []byte) error {
	data := s.cloneData()
	if applied.Digest != s.appliedDigest() {
		packed, err := compress(content)
		if err != nil {
			return err
		}
		data[agentapi.FileKey] = packed
		if len(packed) > maxKeptSize {
			delete(data, agentapi.FileKey)
			s.log.warnf("the file is too large to keep in a Secret, so a scheduler that starts without it needs git")
		}
	}
	return s.write(ctx, agentapi.Record{Applied: &applied}, data)
}

func (s *recordStore) cloneData() map[string][]byte {
	data := map[string][]byte{}
	if s.secret != nil {
		maps.Copy(data, s.secret.Data)
	}
	return data
}

// write stores record along with the Secret's other keys, which are in data.
func (s *recordStore) write(ctx context.Context, record agentapi.Record, data map[string][]byte) error {
	record.Version = agentapi.RecordVersion
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	data[agentapi.RecordKey] = encoded
	if err := s.lease.check(); err != nil {
		return err
	}

	secret := s.secret.DeepCopy()
	if secret == nil {
		// Unlike create, apply can be granted for one name.
		desired := corev1ac.Secret(s.name, s.namespace).WithOwnerReferences(s.owner).WithData(data)
		secret, err = s.secrets.Apply(ctx, desired, metav1.ApplyOptions{FieldManager: component})
	} else if !maps.EqualFunc(secret.Data, data, bytes.Equal) {
		secret.Data = data
		secret, err = s.secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: component})
	}
	if err != nil {
		return fmt.Errorf("writing the record to Secret %s: %w", s.name, err)
	}
	s.current, s.secret = record, secret
	return nil
}

func compress(content []byte) ([]byte, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
