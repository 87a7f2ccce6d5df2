package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
)

const reloadAttempt = "the change to its running pods"

// delivery is what one run changes in running pods. Package reload describes the protocol.
type delivery struct {
	// records are the new records, by pod.
	records map[types.UID]*plan.Record
	// covers are the live Secrets that are to cover a file with one made from its edited base.
	covers map[string]store.LiveContent
}

// record returns a pod's new record, for changing.
func (d *delivery) record(pod *inputs.Pod) *plan.Record {
	if d.records == nil {
		d.records = map[types.UID]*plan.Record{}
	}
	if d.records[pod.UID] == nil {
		d.records[pod.UID] = plan.ParseRecord(pod.Record())
	}
	return d.records[pod.UID]
}

// askPods asks the pods that a step names for the files of their template's versions.
func (r *run) askPods(w *observe.Workload, step *rollout.Step) error {
	u := step.State.Update
	for _, g := range w.Groups {
		pods := slices.DeleteFunc(slices.Clone(g.Pods), func(pod *inputs.Pod) bool {
			return !slices.ContainsFunc(step.Reload, func(asked *rollout.Pod) bool { return asked.UID == pod.UID })
		})
		if len(pods) == 0 {
			continue
		}
		o, err := r.View.Plan(g.Pod, r.Catalog.Pinned(g.Labels(), u.To.Versions), r.View, r.Reconciler.Options)
		if err == nil {
			err = o.Findings.Err()
		}
		if err == nil {
			err = store.SaveRevisions(r.View, o, false)
		}
		if err != nil {
			return err
		}
		for _, pod := range pods {
			r.delivery.record(pod).Ask(rollout.RequestOf(u), o.Plan)
		}
	}
	return nil
}

// followBases gives pods the files whose base they mount as part of a directory, after an edit of that base.
func (r *run) followBases() error {
	r.delivery.covers = map[string]store.LiveContent{}
	for _, g := range r.Groups {
		if len(g.Covered) == 0 {
			continue
		}
		if err := store.SaveRevisions(r.View, g.Outcome, false); err != nil {
			return err
		}
		for _, pod := range g.Pods {
			record := r.delivery.record(pod)
			for i := range record.Files {
				had := &record.Files[i]
				j := slices.IndexFunc(g.Covered, had.Is)
				if j < 0 || !g.Covered[j].Covers(had) {
					continue
				}
				f := g.Covered[j]
				had.Set(f.Revision, f.Sources)
				r.delivery.covers[had.Live] = store.LiveContent{f.LiveKey(): f.Revision}
			}
		}
	}
	return nil
}

// deliver writes the live Secrets, and then the records that refer to them.
// A change to a pod's annotations makes its kubelet refresh its volumes at once.
func (r *run) deliver(ctx context.Context) error {
	errs := []error{r.followBases()}
	r.collectReports(ctx)
	written, failed, err := store.SyncLive(r.View, r.liveSecrets())
	errs = append(errs, err)
	for _, secret := range written {
		await := func() error { return inputs.Await(ctx, r.View.Metadata[inputs.SecretKind], secret) }
		r.awaits = append(r.awaits, await)
	}
	for _, g := range r.Groups {
		err := r.saveRecords(ctx, g, failed)
		if err != nil && g.Workload.Object != nil {
			r.deny(g.Workload, refusalOf(reloadAttempt, err))
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// saveRecords stores the new records of a group's pods, unless a live Secret of theirs could not be written.
func (r *run) saveRecords(ctx context.Context, g *observe.Group, failed map[string]error) error {
	for _, pod := range g.Pods {
		record := r.delivery.records[pod.UID]
		if record == nil || record.Encode() == pod.Record() {
			continue
		}
		for _, f := range record.Files {
			if failed[f.Live] != nil {
				return failed[f.Live]
			}
		}
		if err := r.annotate(ctx, pod, v1alpha1.RevisionsAnnotation, record.Encode()); err != nil {
			return err
		}
	}
	return nil
}

// liveSecrets returns the live Secrets that pods need. A pod that has the revision it started with needs none.
func (r *run) liveSecrets() map[string]store.LiveContent {
	wanted := map[string]store.LiveContent{}
	parsed := map[string]*plan.Record{}
	for _, pod := range r.Pods {
		if parsed[pod.Record()] == nil {
			parsed[pod.Record()] = plan.ParseRecord(pod.Record())
		}
		record := cmp.Or(r.delivery.records[pod.UID], parsed[pod.Record()], new(plan.Record))
		for _, f := range record.Files {
			if f.Started == "" && f.Next == "" || !plan.IsLiveName(f.Live) {
				continue
			}
			if wanted[f.Live] == nil {
				wanted[f.Live] = store.LiveContent{}
			}
			for _, revision := range []string{f.Revision, f.Next} {
				if f.Reloads() && revision != "" && revision != cmp.Or(f.Started, f.Revision) {
					wanted[f.Live][reload.LiveKey(revision)] = revision
				}
			}
		}
	}
	maps.Copy(wanted, r.delivery.covers)
	return wanted
}

// annotate sets one annotation of a pod.
func (r *run) annotate(ctx context.Context, pod *inputs.Pod, key, value string) error {
	annotations, _ := json.Marshal(map[string]string{key: value}) // Strings always encode.
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":%s}}`, pod.UID, annotations)
	written := pod.DeepCopy()
	err := r.Cache.Client.Patch(ctx, written, client.RawPatch(types.MergePatchType, patch), client.FieldOwner("inlay"))
	if err != nil {
		return store.IgnoreChanged(fmt.Errorf("annotating pod %q: %w", pod.Name, err))
	}
	r.awaits = append(r.awaits, func() error {
		// A pod that has just ended never shows up.
		waiting, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		_ = inputs.Await(waiting, r.View.Pods, written)
		return nil
	})
	return nil
}
