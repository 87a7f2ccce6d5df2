package webhook

import (
	"context"
	"errors"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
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
		answer = revision.Failed(ctx, req.Namespace, pod.Labels, in.lastKnown(ctx, req.Namespace), err)
	}
	return verdict{refusal: answer.Refusal, warnings: answer.Warnings, patch: answer.Patch}
}

// lastKnown returns a namespace's configs as the informers have them, or none.
func (in *Injector) lastKnown(ctx context.Context, namespace string) *plan.Configs {
	configs, err := revision.ListConfigs(ctx, in.Watched, namespace, in.Cache.Kinds)
	if err != nil {
		return plan.NewConfigs()
	}
	return configs
}
