package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
	"github.com/inlay-k8s/inlay/internal/survey"
)

// restore makes again the revisions that pods mount and that someone has deleted.
func (p *pass) restore() error {
	var errs []error
	for _, g := range p.groups {
		for name, rev := range g.Lost {
			if err := p.view.Restore(name, rev); err != nil {
				errs = append(errs, fmt.Errorf("restoring revision %q: %w", name, err))
			}
		}
	}
	return errors.Join(errs...)
}

// sweep deletes revisions in two steps. It marks one that no pod is seen to use, and deletes it if
// the mark is still there after the TTL. The webhook removes the mark before it hands a revision out,
// and the deletion is of the marked version only, so a pod that is being admitted is safe too.
func (p *pass) sweep(ctx context.Context) error {
	secrets := revision.MetadataList(revision.SecretKind)
	if err := p.Watched.List(ctx, secrets, client.InNamespace(p.namespace.Name), client.HasLabels{v1alpha1.RevisionLabel}); err != nil {
		return err
	}
	recorded, written := p.recorded(), p.written
	p.written = make(map[string]time.Time, len(secrets.Items))

	var errs []error
	var expired []*metav1.PartialObjectMetadata
	for i := range secrets.Items {
		secret := &secrets.Items[i]
		since, err := time.Parse(time.RFC3339, secret.Annotations[v1alpha1.UnusedAnnotation])
		marked := err == nil
		p.written[secret.ResourceVersion] = cmp.Or(written[secret.ResourceVersion], time.Now())
		switch {
		case !revision.Is(secret) || recorded.Has(secret.Name) && !marked:
		case recorded.Has(secret.Name):
			errs = append(errs, client.IgnoreNotFound(p.view.MarkUsed(ctx, secret.Name)))
		case marked && p.reached(since.Add(p.RevisionTTL)):
			expired = append(expired, secret)
		// The webhook has just made or unmarked it, so a pod is usually on its way.
		case !marked && p.reached(p.written[secret.ResourceVersion].Add(p.RevisionTTL/10)):
			errs = append(errs, p.mark(ctx, secret))
		}
	}
	return errors.Join(append(errs, p.delete(ctx, expired))...)
}

// reached says whether the time has come, and otherwise asks for a pass then.
func (p *pass) reached(t time.Time) bool {
	if wait := time.Until(t); wait > 0 {
		p.soon(wait)
		return false
	}
	return true
}

// recorded returns the revisions that pods' records name.
func (p *pass) recorded() sets.Set[string] {
	names, records := sets.New[string](), sets.New[string]()
	for i := range p.pods {
		records.Insert(p.pods[i].Annotations[v1alpha1.RevisionsAnnotation])
	}
	for text := range records {
		if record := plan.ParseRecord(text); record != nil {
			for _, f := range record.Files {
				names.Insert(f.Revision)
			}
		}
	}
	return names
}

func (p *pass) mark(ctx context.Context, secret *metav1.PartialObjectMetadata) error {
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"annotations":{%q:%q}}}`,
		secret.ResourceVersion, v1alpha1.UnusedAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
	secret.SetGroupVersionKind(revision.SecretKind)
	return ignoreChanged(p.Live.Patch(ctx, secret, client.RawPatch(types.MergePatchType, patch)))
}

// ignoreChanged drops the error of a write to an object that has changed or gone, whose event will bring another pass.
func ignoreChanged(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

func (p *pass) delete(ctx context.Context, expired []*metav1.PartialObjectMetadata) error {
	if len(expired) == 0 {
		return nil
	}
	mounted, err := p.mounted(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, secret := range expired {
		if mounted.Has(secret.Name) {
			p.soon(p.RevisionTTL)
			continue
		}
		secret.SetGroupVersionKind(revision.SecretKind)
		err := p.Live.Delete(ctx, secret, client.Preconditions{UID: &secret.UID, ResourceVersion: &secret.ResourceVersion})
		if err == nil {
			log.FromContext(ctx).V(1).Info("Deleted an unused revision", "secret", secret.Name)
		}
		errs = append(errs, ignoreChanged(err))
	}
	return errors.Join(errs...)
}

// mounted returns the Secrets in pods' volumes, by a live list: a record can be edited, and an informer can lag.
func (p *pass) mounted(ctx context.Context) (sets.Set[string], error) {
	names := sets.New[string]()
	for next := ""; ; {
		var page corev1.PodList
		options := &client.ListOptions{Namespace: p.namespace.Name, FieldSelector: survey.Unfinished, Limit: 200, Continue: next}
		if err := p.Live.List(ctx, &page, options); err != nil {
			return nil, fmt.Errorf("listing pods before deleting revisions: %w", err)
		}
		for i := range page.Items {
			for _, v := range page.Items[i].Spec.Volumes {
				if v.Secret != nil {
					names.Insert(v.Secret.SecretName)
				}
				for _, source := range ptr.Deref(v.Projected, corev1.ProjectedVolumeSource{}).Sources {
					if source.Secret != nil {
						names.Insert(source.Secret.Name)
					}
				}
			}
		}
		if next = page.Continue; next == "" {
			return names, nil
		}
	}
}
