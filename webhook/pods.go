package webhook

import (
	"context"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/inlay-k8s/inlay/internal/podconfig/admit"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

func (in *Injector) podHandler(unenforced bool) func(context.Context, *request[plan.Pod]) verdict {
	return func(ctx context.Context, req *request[plan.Pod]) verdict {
		// A running pod's volumes and containers cannot change, so only its creation is of interest.
		isNewPod := req.Operation == admissionv1.Create && req.Kind.Kind == "Pod"
		if !isNewPod || in.Validator.Scope.Excludes(req.Namespace) != "" {
			return verdict{}
		}
		answer := in.Admitter.Admit(ctx, &admit.Request{
			Namespace: req.Namespace, Pod: &req.Object, DryRun: req.DryRun, Unenforced: unenforced,
		})
		return verdict{refusal: answer.Refusal, warnings: answer.Warnings, patch: answer.Patch}
	}
}
