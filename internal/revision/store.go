package revision

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// SecretType is the type of a revision's Secret.
const SecretType corev1.SecretType = "inlay.dev/revision"

// maxAttempts bounds the names tried and the writes made for one revision.
const maxAttempts = 16

// storedFor is how long a burst shares the check of a revision. One never changes, and the
// controller deletes it only long after marking it.
const storedFor = time.Second

// Is says whether a Secret is labelled as a revision.
func Is(secret metav1.Object) bool {
	return secret.GetLabels()[v1alpha1.RevisionLabel] == secret.GetName()
}

// stored is what is known of the Secret under a revision's name.
type stored struct {
	// sound says that it is a revision which nobody can alter, and which is not being deleted.
	sound bool
	sum   [sha256.Size]byte
	// unused says that the controller is counting down to deleting it.
	unused bool
}

func storedIn(s *corev1.Secret) *stored {
	content, ok := s.Data[plan.ContentKey]
	_, unused := s.Annotations[v1alpha1.UnusedAnnotation]
	return &stored{
		sound:  ok && Is(s) && ptr.Deref(s.Immutable, false) && s.DeletionTimestamp == nil,
		sum:    sha256.Sum256(content),
		unused: unused,
	}
}

func (s *stored) holds(rev *inject.Revision) bool { return s.sound && s.sum == rev.Sum }

// Keep stores the outcome's revisions where they are not stored yet, and gives its files their names.
// A dry run only finds the names.
func (v *View) Keep(o *inject.Outcome, dryRun bool) error {
	for i, rev := range o.Revisions {
		name, err := v.keep(rev, dryRun)
		if err != nil {
			return err
		}
		o.Files[i].Revision = name
	}
	return nil
}

func (v *View) keep(rev *inject.Revision, dryRun bool) (string, error) {
	name, err := v.sharing(storedFor).place(rev, dryRun)
	if err != nil {
		return "", fmt.Errorf("storing %s: %w", rev.Path(), err)
	}
	return name, nil
}

// place trusts no Secret for its name alone. If another has the name it takes the next, as every replica will.
func (v *View) place(rev *inject.Revision, dryRun bool) (string, error) {
	name, taken := rev.Name, 1
	for range maxAttempts {
		s, err := v.revisions.get(v, v.key(name))
		switch {
		case err != nil:
		case s != nil && !s.holds(rev):
			taken++
			name = rev.Name + "-" + strconv.Itoa(taken)
		case dryRun || s != nil && !s.unused:
			return name, nil
		case s == nil:
			err = v.Restore(name, rev)
		default:
			err = v.write(name, func(ctx context.Context) error { return client.IgnoreNotFound(v.MarkUsed(ctx, name)) })
		}
		if err != nil {
			return "", err
		}
	}
	return "", fmt.Errorf("other Secrets have the name %q and those that follow it; delete them", rev.Name)
}

// Restore stores a revision under the given name, unless a Secret has that name.
func (v *View) Restore(name string, rev *inject.Revision) error {
	return v.write(name, func(ctx context.Context) error {
		err := v.client.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: v.namespace,
				Name:      name,
				Labels:    map[string]string{v1alpha1.RevisionLabel: name, "app.kubernetes.io/managed-by": "inlay"},
			},
			Type:      SecretType,
			Immutable: new(true),
			Data:      map[string][]byte{plan.ContentKey: rev.Result().Content},
		})
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	})
}

// MarkUsed stops the countdown to a revision's deletion. The controller deletes only the version that
// it saw marked, so either this fails because the revision has gone, or the revision stays.
func (v *View) MarkUsed(ctx context.Context, name string) error {
	secret := Metadata(SecretKind)
	secret.Namespace, secret.Name = v.namespace, name
	patch := `{"metadata":{"annotations":{"` + v1alpha1.UnusedAnnotation + `":null}}}`
	return v.client.Patch(ctx, secret, client.RawPatch(types.MergePatchType, []byte(patch)))
}

// write makes one write on behalf of all the pods that want it now, each of which waits for as long as it can.
func (v *View) write(name string, do func(context.Context) error) error {
	cache, key := v.Cache, v.key(name)
	done := v.writes.DoChan(key.String(), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), sharedTimeout)
		defer cancel()
		defer cache.revisions.doubt(key)
		return nil, do(ctx)
	})
	select {
	case result := <-done:
		return result.Err
	case <-v.ctx.Done():
		return errSilent
	}
}

// Holding is how the Secret that a pod mounts compares with a revision.
type Holding int

// The ways in which it can compare.
const (
	// Differs means that it has other content.
	Differs Holding = iota
	// Same means that it has the revision's content, under whatever name.
	Same
	// Lost means that it was this revision, and has been deleted.
	Lost
)

// Compare says how the named Secret compares with rev.
func (v *View) Compare(name string, rev *inject.Revision) (Holding, error) {
	s, err := v.revisions.get(v, v.key(name))
	switch {
	case err != nil:
		return Differs, err
	case s != nil && s.sum == rev.Sum:
		return Same, nil
	case s == nil && (name == rev.Name || strings.HasPrefix(name, rev.Name+"-")):
		return Lost, nil
	}
	return Differs, nil
}
