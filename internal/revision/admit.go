package revision

import (
	"context"

	"github.com/inlay-k8s/inlay/internal/plan"
)

// Answer is what the API server is told about a new pod. It is shared, and not to be changed.
type Answer struct {
	// Refusal is empty if the pod is admitted.
	Refusal  string
	Warnings []string
	Patch    []byte
}

// Admit plans a new pod, and stores the revisions that it gets unless this is a dry run.
// The options must be the same in every call. An error is the API server's, or plan.ErrMisshapen.
func (c *Cache) Admit(ctx context.Context, namespace string, pod *plan.Outline, options *plan.Options, dryRun bool) (Answer, error) {
	v := c.podView(ctx, namespace)
	defer v.burst.leave(v.began)
	// A burst renews its checks ahead of time. For any other pod, a guess from what the cache
	// holds starts all at once the checks that it would else wait for one after another.
	if v.maxAge == 0 {
		guess := *v
		guess.guessing = true
		_, _ = guess.admit(pod, options, true)
	}
	return v.admit(pod, options, dryRun)
}

// podView is View for a new pod. The pods of a burst share their checks.
func (c *Cache) podView(ctx context.Context, namespace string) *View {
	v := c.View(ctx, namespace)
	if v.burst.arrive(v.began) {
		v.maxAge = sharedFor
	}
	return v
}

func (v *View) admit(outline *plan.Outline, options *plan.Options, dryRun bool) (Answer, error) {
	configs, err := v.configsFor(outline.Labels)
	if err != nil || !configs.Concern(&outline.Metadata) {
		return Answer{}, err
	}
	template := template{v.namespace, outline.Template()}
	if known := v.precedents.get(template); known != nil && known.configs == configs {
		if holds, err := known.holds(v, dryRun); holds || err != nil {
			return known.Answer, err
		}
	}

	pod, err := outline.Pod()
	if err != nil {
		return Answer{}, err
	}
	inputs := &recorder{Source: v}
	o, err := v.Plan(pod, configs, inputs, options)
	if err != nil {
		return Answer{}, err
	}
	if o.Findings.Refused() {
		return Answer{Refusal: o.Findings.Refusal()}, nil
	}
	if err := v.Keep(o, dryRun); err != nil {
		return Answer{}, err
	}
	answer := Answer{Patch: o.Patch(), Warnings: o.Findings.Warnings()}
	if outline.Typical(answer.Patch, answer.Warnings) {
		v.precedents.put(newPrecedent(template, answer, configs, inputs.reads, o))
	}
	return answer, nil
}
