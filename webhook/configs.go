package webhook

import (
	"context"
	k8sjson "encoding/json"
	"fmt"

	"github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/validate"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

func (in *Injector) validateConfig(ctx context.Context, req *request[span]) verdict {
	if req.Operation != admissionv1.Create && req.Operation != admissionv1.Update {
		return verdict{}
	}
	findings, err := in.findFaults(ctx, req)
	if err != nil {
		return verdict{refusal: fmt.Sprintf("the %s could not be checked: %v", req.Kind.Kind, err)}
	}
	// A chart's own faults are told when a config is created. After that they are in its status.
	if req.Operation == admissionv1.Update {
		findings = findings.WithoutBaseFaults()
	}
	return verdict{refusal: findings.Refusal(), warnings: findings.Warnings()}
}

func (in *Injector) findFaults(ctx context.Context, req *request[span]) (podconfig.Findings, error) {
	switch req.Kind.Kind {
	case v1alpha1.ConfigSchemaKind:
		config, _, err := objects[v1alpha1.ConfigSchema](req)
		if err != nil {
			return nil, err
		}
		return in.Validator.Schema(ctx, config)
	case v1alpha1.PodConfigKind:
		pc, old, err := objects[v1alpha1.PodConfig](req)
		if err != nil || old != nil && sameButForPause(pc.Spec, old.Spec) {
			return nil, err
		}
		return in.validateWrite(ctx, req, plan.Compile(pc))
	case v1alpha1.ClusterPodConfigKind:
		cpc, old, err := objects[v1alpha1.ClusterPodConfig](req)
		if err != nil {
			return nil, err
		}
		sameNamespaces := old != nil && equality.Semantic.DeepEqual(cpc.Spec.NamespaceSelector, old.Spec.NamespaceSelector)
		if sameNamespaces && sameButForPause(cpc.Spec.PodConfigSpec, old.Spec.PodConfigSpec) {
			return nil, nil
		}
		return in.validateWrite(ctx, req, plan.CompileClusterWide(cpc))
	case v1alpha1.ZuulTenantConfigKind:
		z, old, err := objects[v1alpha1.ZuulTenantConfig](req)
		if err != nil || old != nil && equality.Semantic.DeepEqual(z.Spec, old.Spec) {
			return nil, err
		}
		return in.validateWrite(ctx, req, sidecar.Compile(z))
	}
	return nil, nil
}

// sameButForPause lets a rollout be paused and resumed whatever is wrong with its pods.
func sameButForPause(a, b v1alpha1.PodConfigSpec) bool {
	a.Rollout.Paused = b.Rollout.Paused
	return equality.Semantic.DeepEqual(a, b)
}

// objects decodes the object, and the old one if this is an update.
func objects[T any](req *request[span]) (object, old *T, err error) {
	object = new(T)
	err = k8sjson.Unmarshal(req.text(req.Object), object)
	if err == nil && req.Operation == admissionv1.Update {
		err = k8sjson.Unmarshal(req.text(req.OldObject), &old)
	}
	return object, old, err
}

func (in *Injector) validateWrite(ctx context.Context, req *request[span], c *plan.Config) (podconfig.Findings, error) {
	write := validate.Write{Namespace: req.Namespace, Config: c, DryRun: req.DryRun}
	if err := json.Unmarshal(req.text(req.UserInfo), &write.User); err != nil {
		return nil, fmt.Errorf("decoding the review's userInfo: %w", err)
	}
	return in.Validator.Config(ctx, &write)
}
