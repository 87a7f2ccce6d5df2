package controller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
	"github.com/inlay-k8s/inlay/internal/podconfig/validate"
)

// Policies, quotas and disruption budgets are not watched, so an attempt that they refuse is repeated.
const (
	afterRefusal = 15 * time.Second
	afterFailure = 3 * time.Second
)

// answer is what the cluster said to an attempt. It was no refusal if denied and delayed are both empty.
type answer struct {
	// about identifies what was attempted.
	about           string
	denied, delayed string
	until           time.Time
}

// attemptOf changes when a workload does, or what its pods would get.
func attemptOf(w *observe.Workload) string {
	wanted := sets.New[string]()
	for _, pod := range w.Pods {
		wanted.Insert(pod.Wanted)
	}
	return fmt.Sprint(w.Generation, w.Newest, sets.List(wanted))
}

func (r *run) recallPending() {
	for key, c := range r.Configs {
		if r.owns(key) {
			c.Pending = r.pending[key]
		}
	}
}

func (r *run) rememberPending() {
	r.pending = map[podconfig.Key]rollout.Pending{}
	for key, c := range r.Configs {
		r.pending[key] = r.decision.Pending[c]
	}
}

// prepareDecision tells the workloads what the cluster refuses them.
func (r *run) prepareDecision(ctx context.Context) {
	r.recallAnswers()
	for _, w := range r.Workloads {
		if r.frozen != nil {
			w.Denied = r.frozen.Error()
		}
		if w.Next != nil && w.Next.Obstacle == "" {
			r.dryRun(ctx, w, false)
		}
	}
}

var errRefused = errors.New("the cluster refuses an update")

// dryRunStarts returns errRefused if the cluster refuses an update that the decision starts.
func (r *run) dryRunStarts(ctx context.Context) error {
	var err error
	for i, step := range r.decision.Steps {
		if step.Starts && !step.State.Update.Rollback && !r.dryRun(ctx, r.Workloads[i], step.Patch) {
			err = errRefused
		}
	}
	return err
}

func (r *run) recallAnswers() {
	// A check counts as refused until it has been started, even in the run that tries again.
	for _, check := range r.Checks {
		a, found := r.answers[types.UID(check.Name)]
		switch {
		case !check.Started.IsZero():
		case r.frozen != nil:
			check.Denied = r.frozen.Error()
		case found:
			check.Denied = a.denied
			r.requeueAt(a.until)
		}
	}
	maps.DeleteFunc(r.answers, func(_ types.UID, a answer) bool { return time.Now().After(a.until) })
	for _, w := range r.Workloads {
		if w.Object == nil {
			continue
		}
		if a, found := r.answers[w.Object.UID]; found && a.about == attemptOf(w) {
			w.Denied, w.Delayed = a.denied, a.delayed
			r.requeueAt(a.until)
		}
	}
}

func (r *run) remember(uid types.UID, a answer) {
	if r.answers == nil {
		r.answers = map[types.UID]answer{}
	}
	r.answers[uid] = a
	r.requeueAt(a.until)
}

// refusalOf describes an error as the cluster's answer to an attempt at something.
func refusalOf(what string, err error) answer {
	if refusal := validate.Refusal(err); refusal != "" {
		return answer{denied: what + " is refused: " + refusal, until: time.Now().Add(afterRefusal)}
	}
	return answer{denied: what + " failed: " + err.Error(), until: time.Now().Add(afterFailure)}
}

func (r *run) deny(w *observe.Workload, a answer) {
	a.about = attemptOf(w)
	w.Denied, w.Delayed = a.denied, a.delayed
	r.remember(w.Object.UID, a)
}

// dryRun reports whether the cluster would take a workload's next pod, and the patch that restarts it.
func (r *run) dryRun(ctx context.Context, w *observe.Workload, patch bool) bool {
	if w.Denied != "" {
		return false
	}
	if a, found := r.answers[w.Object.UID]; found && a.about == attemptOf(w) && !patch {
		return true
	}
	// A restart that may stop no pod needs room for one more, unless a failed update has left one over.
	surges := patch && w.MaxUnavailable == 0 && !w.Recreate && len(w.Pods) == w.Replicas
	a := r.dryRunNextPod(ctx, w, surges)
	if a.denied == "" && patch {
		if _, err := r.patchToken(ctx, w, "dry-run", client.DryRunAll); err != nil {
			a = refusalOf(patchAttempt, err)
		}
	}
	r.deny(w, a)
	return a.denied == ""
}

// dryRunNextPod goes through the real webhook. It also stores the pod's files, since a dry run
// would not meet a full quota of Secrets.
func (r *run) dryRunNextPod(ctx context.Context, w *observe.Workload, surges bool) answer {
	const attempt = "a new pod"
	groups := slices.DeleteFunc(slices.Clone(w.Groups), func(g *observe.Group) bool { return !g.Behind() })
	passed := answer{until: time.Now().Add(afterRefusal)}
	if len(groups) == 0 {
		return passed
	}
	next, err := groups[0].NextPod(r.View)
	dryRun := validate.DryRunPod
	if surges {
		dryRun = validate.DryRunExtraPod
	}
	if next != nil {
		next, err = dryRun(ctx, r.Cache.Client, next)
	}
	if err != nil {
		return refusalOf(attempt, err)
	}
	wantsConfig := groups[0].Outcome.InjectionHash() != "" && len(r.Catalog.Newest.Matching(groups[0].NextLabels())) > 0
	if next != nil && wantsConfig && plan.ParseRecord(next.Annotations[v1alpha1.RevisionsAnnotation]) == nil {
		passed.denied = "new pods would not get the config either: they do not reach Inlay's webhook"
		return passed
	}
	for _, g := range groups {
		if g.Outcome.Findings.Refused() {
			continue
		}
		if err := store.SaveRevisions(r.View, g.Outcome, false); err != nil {
			return refusalOf(attempt, err)
		}
	}
	return passed
}
