package store

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Sweeper deletes the unused revisions of one namespace, in two steps. It marks one that no pod is seen to use,
// and deletes it if the mark is still there after the TTL. The webhook removes the mark before it hands a revision
// out, and only the marked version is deleted, so a pod that is being admitted is safe too.
type Sweeper struct {
	TTL time.Duration

	// firstSeen has when each resourceVersion of a revision was first seen.
	firstSeen map[string]time.Time
	next      time.Time
}

// Sweep returns when it is due again, or zero.
func (s *Sweeper) Sweep(view *inputs.View, pods []*inputs.Pod) (time.Time, error) {
	secrets, err := view.Metadata[inputs.SecretKind].List(view.Context(), view.Namespace)
	if err != nil {
		return time.Time{}, err
	}
	recorded, firstSeen := recordedRevisions(pods), s.firstSeen
	s.firstSeen, s.next = map[string]time.Time{}, time.Time{}

	var errs []error
	var expired []*inputs.Metadata
	for _, secret := range secrets {
		if !inputs.IsRevision(secret) {
			continue
		}
		since, err := time.Parse(time.RFC3339, secret.Annotations[v1alpha1.UnusedAnnotation])
		marked := err == nil
		seen := cmp.Or(firstSeen[secret.ResourceVersion], time.Now())
		s.firstSeen[secret.ResourceVersion] = seen
		switch {
		case recorded.Has(secret.Name) && !marked:
		case recorded.Has(secret.Name):
			err := markUsed(view.Context(), view.Client, view.Namespace, secret.Name)
			errs = append(errs, client.IgnoreNotFound(err))
		case marked && s.reached(since.Add(s.TTL)):
			expired = append(expired, secret)
		// The webhook has just made or unmarked it, so a pod is usually on its way.
		case !marked && s.reached(seen.Add(s.TTL/10)):
			errs = append(errs, markUnused(view, secret))
		}
	}
	errs = append(errs, s.delete(view, expired))
	return s.next, errors.Join(errs...)
}

// reached reports whether a time has come. If not, the next sweep is due then.
func (s *Sweeper) reached(t time.Time) bool {
	if time.Now().After(t) {
		return true
	}
	if s.next.IsZero() || t.Before(s.next) {
		s.next = t
	}
	return false
}

func recordedRevisions(pods []*inputs.Pod) sets.Set[string] {
	names, records := sets.New[string](), sets.New[string]()
	for _, pod := range pods {
		records.Insert(pod.Record())
	}
	for text := range records {
		for _, f := range ptr.Deref(plan.ParseRecord(text), plan.Record{}).Files {
			names.Insert(f.Revision, f.Started, f.Next)
		}
	}
	return names
}

func markUnused(view *inputs.View, secret *inputs.Metadata) error {
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"annotations":{%q:%q}}}`,
		secret.ResourceVersion, v1alpha1.UnusedAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
	err := view.Client.Patch(view.Context(), secret.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
	return IgnoreChanged(err)
}

// IgnoreChanged drops the error of a write to an object that has changed or gone, whose event is on its way.
func IgnoreChanged(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

// Delete deletes an object, unless it has changed since it was read.
func Delete(view *inputs.View, object *inputs.Metadata) error {
	unchanged := client.Preconditions{UID: &object.UID, ResourceVersion: &object.ResourceVersion}
	if err := IgnoreChanged(view.Client.Delete(view.Context(), object.DeepCopy(), unchanged)); err != nil {
		return fmt.Errorf("deleting %s %q: %w", object.Kind, object.Name, err)
	}
	return nil
}

func (s *Sweeper) delete(view *inputs.View, expired []*inputs.Metadata) error {
	if len(expired) == 0 {
		return nil
	}
	mounted, err := mountedSecrets(view)
	if err != nil {
		return err
	}
	var errs []error
	for _, secret := range expired {
		if mounted.Has(secret.Name) {
			s.reached(time.Now().Add(s.TTL))
		} else {
			errs = append(errs, Delete(view, secret))
		}
	}
	return errors.Join(errs...)
}

// mountedSecrets returns the Secrets that pods refer to, by a live list: a record can be edited, and a watch can lag.
func mountedSecrets(view *inputs.View) (sets.Set[string], error) {
	names := sets.New[string]()
	options := &client.ListOptions{Namespace: view.Namespace, FieldSelector: inputs.Unfinished, Limit: 200}
	for {
		var page corev1.PodList
		if err := view.Client.List(view.Context(), &page, options); err != nil {
			return nil, fmt.Errorf("listing pods before deleting revisions: %w", err)
		}
		for i := range page.Items {
			names.Insert(secretsOf(&page.Items[i].Spec)...)
		}
		if page.Continue == "" {
			return names, nil
		}
		options.Continue = page.Continue
	}
}

func secretsOf(spec *corev1.PodSpec) []string {
	var names []string
	for _, v := range spec.Volumes {
		if v.Secret != nil {
			names = append(names, v.Secret.SecretName)
		}
		for _, source := range ptr.Deref(v.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if source.Secret != nil {
				names = append(names, source.Secret.Name)
			}
		}
	}
	for _, c := range append(spec.InitContainers, spec.Containers...) {
		for _, env := range c.Env {
			if env.ValueFrom != nil && env.ValueFrom.SecretKeyRef != nil {
				names = append(names, env.ValueFrom.SecretKeyRef.Name)
			}
		}
	}
	return names
}
