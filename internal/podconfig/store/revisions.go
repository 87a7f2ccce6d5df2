package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// RevisionType is the type of a revision's Secret.
const RevisionType corev1.SecretType = "inlay.dev/revision"

// maxAttempts bounds the names tried and the writes made for one revision.
const maxAttempts = 16

const managedByLabel = "app.kubernetes.io/managed-by"

// SaveRevisions stores an outcome's files where they are not stored yet, and gives them their Secrets' names.
// A dry run only finds the names.
func SaveRevisions(view *inputs.View, o *inject.Outcome, dryRun bool) error {
	for i, rev := range o.Revisions {
		name, err := saveRevision(view, rev, dryRun)
		if err != nil {
			return fmt.Errorf("storing %s: %w", rev.Path(), err)
		}
		o.Files[i].Revision = name
	}
	return nil
}

// saveRevision trusts no Secret for its name alone. If another has the name it takes the next, as every replica will.
func saveRevision(view *inputs.View, rev *inject.Revision, dryRun bool) (string, error) {
	name, taken := rev.Name, 1
	for range maxAttempts {
		stored, err := view.Revision(name)
		switch {
		case err != nil:
			return "", err
		case stored != nil && (!stored.Genuine || stored.Sum != rev.Sum):
			taken++
			name = rev.Name + "-" + strconv.Itoa(taken)
			continue
		case dryRun || stored != nil && !stored.Unused:
			return name, nil
		case stored == nil:
			err = createRevision(view, name, rev)
		default:
			err = markUsed(view.Context(), view.Client, view.Namespace, name)
		}
		if !apierrors.IsAlreadyExists(err) && !apierrors.IsNotFound(err) {
			return name, err
		}
		view = view.LiveView(view.Context(), view.Namespace)
	}
	return "", fmt.Errorf("other Secrets have the name %q and those that follow it; delete them", rev.Name)
}

// RestoreRevision stores a revision under the given name, unless a Secret has that name.
func RestoreRevision(view *inputs.View, name string, rev *inject.Revision) error {
	return client.IgnoreAlreadyExists(createRevision(view, name, rev))
}

func createRevision(view *inputs.View, name string, rev *inject.Revision) error {
	return view.Client.Create(view.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: view.Namespace,
			Name:      name,
			Labels:    map[string]string{v1alpha1.RevisionLabel: name, managedByLabel: "inlay"},
		},
		Type:      RevisionType,
		Immutable: new(true),
		Data:      map[string][]byte{plan.ContentKey: rev.Result().Content},
	})
}

// markUsed stops the countdown to a revision's deletion. The controller deletes only the version that
// it saw marked, so either this fails because the revision has gone, or the revision stays.
func markUsed(ctx context.Context, api client.Client, namespace, name string) error {
	secret := inputs.MetadataOf(inputs.SecretKind)
	secret.Namespace, secret.Name = namespace, name
	patch := `{"metadata":{"annotations":{"` + v1alpha1.UnusedAnnotation + `":null}}}`
	return api.Patch(ctx, secret, client.RawPatch(types.MergePatchType, []byte(patch)))
}

// IsNameOf reports whether a Secret's name is one that a revision may have been stored under.
func IsNameOf(name string, rev *inject.Revision) bool {
	return name == rev.Name || strings.HasPrefix(name, rev.Name+"-")
}

// RevisionContent reads a stored file. It returns nil if the Secret has gone.
func RevisionContent(view *inputs.View, name string) ([]byte, error) {
	var secret corev1.Secret
	err := view.Client.Get(view.Context(), client.ObjectKey{Namespace: view.Namespace, Name: name}, &secret)
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading revision %q: %w", name, err)
	}
	return secret.Data[plan.ContentKey], nil
}
