package webhook

import (
	"context"
	k8sjson "encoding/json"
	"fmt"

	"github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/internal/survey"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

func (in *Injector) validateConfig(ctx context.Context, req *request[span]) verdict {
	if req.Operation != admissionv1.Create && req.Operation != admissionv1.Update {
		return verdict{}
	}
	findings, err := in.judgeConfig(ctx, req)
	if err != nil {
		return verdict{refusal: fmt.Sprintf("the %s could not be checked: %v", req.Kind.Kind, err)}
	}
	// A chart's own faults are told when a config is created. After that they are in its status.
	if req.Operation == admissionv1.Update {
		findings = findings.WithoutBaseFaults()
	}
	return verdict{refusal: findings.Refusal(), warnings: findings.Warnings()}
}

func (in *Injector) judgeConfig(ctx context.Context, req *request[span]) (podconfig.Findings, error) {
	switch req.Kind.Kind {
	case v1alpha1.ConfigSchemaKind:
		config, _, err := objects[v1alpha1.ConfigSchema](req)
		if err != nil {
			return nil, err
		}
		return in.judgeSchema(ctx, config)
	case v1alpha1.PodConfigKind:
		pc, old, err := objects[v1alpha1.PodConfig](req)
		if err != nil || old != nil && equality.Semantic.DeepEqual(pc.Spec, old.Spec) {
			return nil, err
		}
		return in.judgeWrite(ctx, req, plan.Compile(pc), in.Cache.Kinds.PodConfigs)
	case v1alpha1.ZuulTenantConfigKind:
		z, old, err := objects[v1alpha1.ZuulTenantConfig](req)
		if err != nil || old != nil && equality.Semantic.DeepEqual(z.Spec, old.Spec) {
			return nil, err
		}
		return in.judgeWrite(ctx, req, sidecar.Compile(z), in.Cache.Kinds.Zuul)
	}
	return nil, nil
}

func (in *Injector) judgeSchema(ctx context.Context, config *v1alpha1.ConfigSchema) (findings podconfig.Findings, err error) {
	loaded, err := schema.Load(config)
	if err != nil {
		findings.Refuse(podconfig.Key{}, "spec", err.Error())
		return findings, nil
	}
	var users v1alpha1.PodConfigList
	if in.Cache.Kinds.PodConfigs {
		if err := in.Watched.List(ctx, &users); err != nil {
			return nil, err
		}
	}
	return survey.TrySchema(ctx, in.Cache, in.Options, loaded, users.Items)
}

// objects decodes the object, and the old one if this is an update.
func objects[T any](req *request[span]) (object, old *T, err error) {
	object = new(T)
	if err = k8sjson.Unmarshal(req.text(req.Object), object); err == nil && req.Operation == admissionv1.Update {
		err = k8sjson.Unmarshal(req.text(req.OldObject), &old)
	}
	return object, old, err
}

func (in *Injector) judgeWrite(ctx context.Context, req *request[span], c *plan.Config, enabled bool) (podconfig.Findings, error) {
	var findings podconfig.Findings
	why := in.Scope.Excludes(req.Namespace)
	if !enabled {
		why = "this kind of config is switched off in Inlay's chart"
	}
	if why != "" {
		findings.Refuse(c.Key, "metadata.namespace", "the config would have no effect: "+why)
		return findings, nil
	}

	var user authenticationv1.UserInfo
	if err := json.Unmarshal(req.text(req.UserInfo), &user); err != nil {
		return findings, fmt.Errorf("decoding the review's userInfo: %w", err)
	}
	if allowed, err := in.mayCreatePods(ctx, &user, req.Namespace); !allowed {
		findings.Refuse(c.Key, "spec", fmt.Sprintf(
			"this config changes other people's pods, so its writer must be allowed to create pods or Deployments in namespace %s, and %s is not",
			req.Namespace, user.Username))
		return findings, err
	}
	write := survey.Write{Live: in.Live, View: in.Cache.View(ctx, req.Namespace), Options: in.Options, Namespace: req.Namespace, DryRun: req.DryRun}
	return write.Judge(ctx, c)
}

func (in *Injector) mayCreatePods(ctx context.Context, user *authenticationv1.UserInfo, namespace string) (bool, error) {
	extra := map[string]authorizationv1.ExtraValue{}
	for key, values := range user.Extra {
		extra[key] = authorizationv1.ExtraValue(values)
	}
	for _, what := range []authorizationv1.ResourceAttributes{{Resource: "pods"}, {Group: "apps", Resource: "deployments"}} {
		what.Verb, what.Namespace = "create", namespace
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: user.Username, UID: user.UID, Groups: user.Groups, Extra: extra, ResourceAttributes: &what,
		}}
		if err := in.Live.Create(ctx, review); err != nil {
			return false, fmt.Errorf("asking whether %s may create pods: %w", user.Username, err)
		}
		if review.Status.Allowed {
			return true, nil
		}
	}
	return false, nil
}
