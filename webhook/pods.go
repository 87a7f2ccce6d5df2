package webhook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
)

// reviewedPod leaves the spec as text, because most pods' specs need no decoding.
type reviewedPod struct {
	Metadata plan.Metadata `json:"metadata"`
	Spec     span          `json:"spec"`
}

func (in *Injector) mutatePod(ctx context.Context, req *request[reviewedPod]) verdict {
	// A running pod's volumes and containers cannot change, so only its creation is of interest.
	if req.Operation != admissionv1.Create || req.Kind.Kind != "Pod" || in.Scope.Excludes(req.Namespace) != "" {
		return verdict{}
	}
	pod := plan.NewOutline(req.Object.Metadata, req.text(req.Object.Spec))
	answer, err := in.Cache.Admit(ctx, req.Namespace, pod, in.Options, req.DryRun)
	switch {
	case errors.Is(err, plan.ErrMisshapen):
		return verdict{unreadable: err}
	case err != nil:
		return in.failed(ctx, req, err)
	}
	return verdict{refusal: answer.Refusal, warnings: answer.Warnings, patch: answer.Patch}
}

// lastKnown returns the configs that choose a pod, as far as the cache or else the informers can tell.
func (in *Injector) lastKnown(ctx context.Context, req *request[reviewedPod]) []*plan.Config {
	choosing := func(configs *plan.Configs) []*plan.Config {
		return slices.DeleteFunc(configs.Matching(req.Object.Metadata.Labels), (*plan.Config).Preview)
	}
	if known := choosing(in.Cache.Known(req.Namespace)); len(known) > 0 {
		return known
	}
	watched, err := revision.ListConfigs(ctx, in.Watched, req.Namespace, in.Cache.Kinds)
	if err != nil {
		return nil
	}
	return choosing(watched)
}

// failed answers when the API server did not. Only a pod that is meant to get a config is refused.
func (in *Injector) failed(ctx context.Context, req *request[reviewedPod], err error) verdict {
	var names []string
	for _, c := range in.lastKnown(ctx, req) {
		names = append(names, plan.Describe(c.ID))
	}
	if required := req.Object.Metadata.Labels[v1alpha1.RequireLabel]; len(names) == 0 && required != "" {
		names = append(names, plan.Describe(required))
	}
	if len(names) == 0 {
		log.FromContext(ctx).Error(err, "Admitting a pod that no known config selects", "namespace", req.Namespace)
		return verdict{}
	}
	return verdict{refusal: fmt.Sprintf("%s: %v; the pod can be created once that is mended", strings.Join(names, ", "), err)}
}
