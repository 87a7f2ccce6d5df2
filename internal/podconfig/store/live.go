package store

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
)

// LiveType is the type of a Secret through which a file changes in running pods.
const LiveType corev1.SecretType = "inlay.dev/live"

// LiveContent names, for each key of a live Secret, the revision that it is to hold.
// An empty one leaves the Secret as it is.
type LiveContent map[string]string

// SyncLive makes the namespace's live Secrets the wanted ones, and deletes any other Secret that has such a name.
// It returns those that it wrote, and the error for each that it could not.
func SyncLive(
	view *inputs.View, wanted map[string]LiveContent,
) (written []client.Object, failed map[string]error, err error) {
	secrets, err := view.Metadata[inputs.SecretKind].List(view.Context(), view.Namespace)
	if err != nil {
		return nil, nil, err
	}
	existing := map[string]*inputs.Metadata{}
	for _, secret := range secrets {
		_, isWanted := wanted[secret.Name]
		switch {
		case isWanted:
			existing[secret.Name] = secret
		case plan.IsLiveName(secret.Name):
			err = errors.Join(err, Delete(view, secret))
		}
	}

	failed = map[string]error{}
	for name, content := range wanted {
		digest := fmt.Sprintf("%.10x", sha256.Sum256(fmt.Append(nil, map[string]string(content))))
		old := existing[name]
		if len(content) == 0 || old != nil && old.Labels[v1alpha1.LiveLabel] == digest {
			continue
		}
		secret := &corev1.Secret{Type: LiveType, ObjectMeta: metav1.ObjectMeta{
			Namespace: view.Namespace, Name: name,
			Labels: map[string]string{v1alpha1.LiveLabel: digest, managedByLabel: "inlay"},
		}}
		if err := writeLive(view, secret, content, old != nil); err != nil {
			failed[name] = fmt.Errorf("writing Secret %q: %w", name, err)
			continue
		}
		written = append(written, secret)
	}
	return written, failed, err
}

func writeLive(view *inputs.View, secret *corev1.Secret, content LiveContent, exists bool) error {
	secret.Data = map[string][]byte{}
	for key, name := range content {
		var revision corev1.Secret
		err := view.Client.Get(view.Context(), client.ObjectKey{Namespace: view.Namespace, Name: name}, &revision)
		if err != nil {
			return err
		}
		// The name may come from a pod's record, which anyone who can create a pod can write.
		if !inputs.IsRevision(&revision) {
			return fmt.Errorf("%q is not a revision", name)
		}
		secret.Data[key] = revision.Data[plan.ContentKey]
		if key == reload.LiveKey(name) {
			secret.Data[key] = reload.Compress(secret.Data[key])
		}
	}
	if !exists {
		return view.Client.Create(view.Context(), secret)
	}
	data, _ := json.Marshal(secret.Data) // Maps of strings and bytes always encode.
	labels, _ := json.Marshal(secret.Labels)
	patch := fmt.Appendf(nil,
		`[{"op":"add","path":"/data","value":%s},{"op":"add","path":"/metadata/labels","value":%s}]`, data, labels)
	return view.Client.Patch(view.Context(), secret, client.RawPatch(types.JSONPatchType, patch))
}
