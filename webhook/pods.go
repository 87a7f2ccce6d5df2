package webhook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
)

func (in *Injector) mutatePod(ctx context.Context, req *request[plan.Pod]) verdict {
	// A running pod's volumes and containers cannot change, so only its creation is of interest.
	if req.Operation != admissionv1.Create || req.Kind.Kind != "Pod" || in.Scope.Excludes(req.Namespace) != "" {
		return verdict{}
	}
	view := in.Cache.PodView(ctx, req.Namespace)
	defer view.Done()
	view.Anticipate(&req.Object, in.Options)
	configs, err := view.ConfigsFor(&req.Object)
	if err != nil {
		return in.failed(ctx, req, in.lastKnown(ctx, req.Namespace), err)
	}
	outcome, err := in.Cache.Plan(&req.Object, configs, view, in.Options)
	if err != nil {
		return in.failed(ctx, req, configs, err)
	}
	if outcome.Findings.Refused() {
		return verdict{refusal: outcome.Findings.Refusal()}
	}
	if err := view.Keep(outcome, req.DryRun); err != nil {
		return in.failed(ctx, req, configs, err)
	}
	return verdict{patch: outcome.Patch(), warnings: outcome.Findings.Warnings()}
}

// lastKnown returns a namespace's configs as the informers have them, or none.
func (in *Injector) lastKnown(ctx context.Context, namespace string) *plan.Configs {
	configs, err := revision.ListConfigs(ctx, in.Watched, namespace, in.Cache.Kinds)
	if err != nil {
		return plan.NewConfigs()
	}
	return configs
}

// failed answers when the API server did not. Only a pod that is meant to get a config is refused.
func (in *Injector) failed(ctx context.Context, req *request[plan.Pod], configs *plan.Configs, err error) verdict {
	podLabels := req.Object.Metadata.Labels
	var names []string
	for _, c := range slices.DeleteFunc(configs.Matching(podLabels), (*plan.Config).Preview) {
		names = append(names, plan.Describe(c.ID))
	}
	if required := podLabels[v1alpha1.RequireLabel]; len(names) == 0 && required != "" {
		names = append(names, plan.Describe(required))
	}
	if len(names) == 0 {
		log.FromContext(ctx).Error(err, "Admitting a pod that no known config selects", "namespace", req.Namespace)
		return verdict{}
	}
	return verdict{refusal: fmt.Sprintf("%s: %v; the pod can be created once that is mended", strings.Join(names, ", "), err)}
}
