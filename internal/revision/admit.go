package revision

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// Answer is what the API server is told about a new pod. It is shared, and not to be changed.
type Answer struct {
	// Refusal is empty if the pod is admitted.
	Refusal  string
	Warnings []string
	Patch    []byte
}

// Admit plans a new pod, and stores the revisions that it gets unless this is a dry run. The options must be
// the same in every call. An error is plan.ErrMisshapen, or else says that the configs could not be listed.
func (c *Cache) Admit(ctx context.Context, namespace string, pod *plan.Outline, options *plan.Options, dryRun bool) (Answer, error) {
	if pod.Exempt() {
		return Answer{}, nil
	}
	v := c.podView(ctx, namespace)
	defer v.burst.leave(v.began)
	// A burst renews its checks ahead of time. For any other pod, a guess from what the cache
	// holds starts all at once the checks that it would else wait for one after another.
	if v.maxAge == 0 {
		guess := *v
		guess.guessing = true
		if configs, err := guess.Configs(); err == nil {
			_, _ = guess.answer(pod, configs, options, true)
		}
	}
	configs, err := v.configsFor(pod.Labels)
	if err != nil {
		return Answer{}, err
	}
	answer, err := v.answer(pod, configs, options, dryRun)
	if err != nil && !errors.Is(err, plan.ErrMisshapen) {
		return Failed(ctx, namespace, pod.Labels, configs, err), nil
	}
	return answer, err
}

// Failed is the answer when the API server gave none. Only a pod that is meant to get a config is refused.
func Failed(ctx context.Context, namespace string, podLabels map[string]string, configs *plan.Configs, err error) Answer {
	var names []string
	for _, c := range slices.DeleteFunc(configs.Matching(podLabels), (*plan.Config).Preview) {
		names = append(names, c.Key.String())
	}
	if required := podLabels[v1alpha1.RequireLabel]; len(names) == 0 && required != "" {
		names = append(names, podconfig.KeyOf(required).String())
	}
	if len(names) == 0 {
		log.FromContext(ctx).Error(err, "Admitting a pod that no known config selects", "namespace", namespace)
		return Answer{}
	}
	return Answer{Refusal: fmt.Sprintf("%s: %v; the pod can be created once that is mended", strings.Join(names, ", "), err)}
}

// podView is View for a new pod. The pods of a burst share their checks.
func (c *Cache) podView(ctx context.Context, namespace string) *View {
	v := c.View(ctx, namespace)
	if v.burst.arrive(v.began) {
		v.maxAge = sharedFor
	}
	return v
}

func (v *View) answer(outline *plan.Outline, configs *plan.Configs, options *plan.Options, dryRun bool) (Answer, error) {
	if !configs.MayAffect(&outline.Metadata) {
		return Answer{}, nil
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
