package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// keptVersions is how many of a config's latest versions are kept, besides those that are in use.
const keptVersions = 10

// VersionName is the name of the ControllerRevision that holds a version, and of the Secret with its failure's log.
func VersionName(key podconfig.Key, number int64) string {
	return fmt.Sprintf("%s%s-%.4x-v%d", plan.Prefix, plan.Slug(key.Name), sha256.Sum256([]byte(key.ID())), number)
}

// SaveVersion stores a version. Its owner is the config's CRD and not the config, because a deletion
// can be rolled back. An uninstall takes it away.
func SaveVersion(view *inputs.View, v *inputs.Version, crd *inputs.Metadata) (client.Object, error) {
	data, err := json.Marshal(&v.VersionData)
	if err != nil {
		return nil, err
	}
	revision := &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       view.NamespaceOf(v.Config),
			Name:            VersionName(v.Config, v.Number),
			Labels:          map[string]string{v1alpha1.VersionLabel: "true", managedByLabel: "inlay"},
			OwnerReferences: OwnedBy(crd),
		},
		Data:     runtime.RawExtension{Raw: data},
		Revision: v.Number,
	}
	if err := view.Client.Create(view.Context(), revision); err != nil {
		return nil, fmt.Errorf("storing version %d of %s: %w", v.Number, v.Config, err)
	}
	return revision, nil
}

// OwnedBy returns the owner references of an object that goes when owner does.
func OwnedBy(owner *inputs.Metadata) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: owner.UID}}
}

// SetOutcome stores how a version's rollout ended.
func SetOutcome(
	ctx context.Context,
	api client.Client,
	v *inputs.Version,
	outcome *v1alpha1.VersionOutcome,
) (client.Object, error) {
	text, err := json.Marshal(outcome)
	if err != nil {
		return nil, err
	}
	// A patch would reorder the keys of the data, which is immutable.
	revision := new(appsv1.ControllerRevision)
	err = api.Get(ctx, client.ObjectKeyFromObject(v), revision)
	if err == nil {
		metav1.SetMetaDataAnnotation(&revision.ObjectMeta, v1alpha1.OutcomeAnnotation, string(text))
		err = api.Update(ctx, revision)
	}
	if err != nil {
		return nil, fmt.Errorf("storing the outcome of version %d of %s: %w", v.Number, v.Config, err)
	}
	return revision, nil
}

// PruneVersions deletes a config's old versions, but for those whose hashes are in use. A deleted config's
// last versions stay for ttl after its deletion, so that `inlay rollout undo` can bring it back.
func PruneVersions(view *inputs.View, h *inputs.History, inUse sets.Set[string], ttl time.Duration) error {
	latest, newest := h.Latest(), h.Newest()
	if !latest.Stored() {
		return nil
	}
	old := h.Versions[:max(len(h.Versions)-keptVersions, 0)]
	gone := h.Written == nil && newest == latest && len(inUse) == 0 && time.Since(latest.CreationTimestamp.Time) > ttl
	if gone {
		old, newest = h.Versions, nil
	}
	var errs []error
	for _, v := range old {
		if v != newest && (!inUse.Has(v.Hash) || h.Find(v.Hash) != v) {
			errs = append(errs, Delete(view, &v.Metadata))
		}
	}
	return errors.Join(errs...)
}
