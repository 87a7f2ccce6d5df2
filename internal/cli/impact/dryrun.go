package impact

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/validate"
)

// submitConfigs has the cluster judge each config. Only it knows the installation's settings and what its policies make
// of the pods.
func (c *comparison) submitConfigs(ctx context.Context, live client.Client) (podconfig.Findings, error) {
	var findings podconfig.Findings
	for _, config := range c.namespace.Configs {
		found, err := submit(
			ctx,
			live,
			c.namespace.Document(config),
			func() (bool, error) { return c.needsTheRest(config) },
		)
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
}

// needsTheRest says whether a config that passes with the whole input is refused on the cluster's present inputs and
// configs.
func (c *comparison) needsTheRest(config *plan.Config) (bool, error) {
	if len(c.report.Unseen) > 0 { // Its faults here may be for want of a hidden config, so the cluster's word stands.
		return false, nil
	}
	configs := c.now.Newest.With(config.Active())
	var findings podconfig.Findings
	var outcomes []*inject.Outcome
	for _, group := range c.next.Groups {
		o, err := c.view.Lint(group.Pod, configs, c.view, options)
		if err != nil {
			return false, err
		}
		outcomes, findings = append(outcomes, o), append(findings, o.Findings...)
	}
	alone, err := c.view.CheckUnusedFiles(config, configs, outcomes, c.view, options)
	// A dry run excuses an input that does not exist yet.
	return slices.Concat(
		findings,
		alone,
	).DowngradeToWarnings(
		func(f podconfig.Finding) bool { return f.Missing },
	).Refused(), err
}

// submitSchemas has the cluster try each schema on the configs that name it, in every namespace.
func submitSchemas(ctx context.Context, live client.Client, b *bundle.Bundle) (podconfig.Findings, error) {
	withConfigs := slices.ContainsFunc(b.Namespaces(), func(n *bundle.Namespace) bool { return len(n.Configs) > 0 })
	var findings podconfig.Findings
	for _, d := range b.SchemaDocuments {
		d.Namespace = ""
		found, err := submit(ctx, live, d, func() (bool, error) { return withConfigs, nil })
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
}

// submit reports what a dry run of one document comes to. That run cannot see the other documents,
// so its refusal is only a warning if needsTheRest says that they may mend it.
func submit(
	ctx context.Context,
	live client.Client,
	d manifest.Document,
	needsTheRest func() (bool, error),
) (podconfig.Findings, error) {
	answer := dryRun(ctx, live, d)
	if answer == nil || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	f := podconfig.Finding{File: d.File, Line: d.Line}
	f.Severity, f.Path = podconfig.Warning, d.String()
	f.Message = "the cluster was not able to check it: " + answer.Error()
	refusal := validate.Refusal(answer)
	if refusal != "" {
		switch mendable, err := needsTheRest(); {
		case err != nil:
			return nil, err
		case mendable:
			f.Message = "apply the rest of the input first; by itself the cluster refuses it: " + refusal
		default:
			f.Severity, f.Message = podconfig.Refusal, "the cluster refuses it: "+refusal
		}
	}
	return podconfig.Findings{f}, nil
}

// dryRun tries creating an object or, if it exists, giving it the document's spec.
func dryRun(ctx context.Context, live client.Client, d manifest.Document) error {
	object := new(unstructured.Unstructured)
	if err := object.UnmarshalJSON(d.JSON); err != nil {
		return err
	}
	object.SetNamespace(d.Namespace)
	object.SetResourceVersion("")

	err := live.Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopy())
	switch {
	case apierrors.IsNotFound(err):
		if err := may(ctx, live, "create", object); err != nil {
			return err
		}
		return live.Create(ctx, object, client.DryRunAll)
	case err != nil:
		// Not wrapped, since being kept from reading is no verdict on it.
		return fmt.Errorf("reading it: %s", err.Error())
	}
	if err := may(ctx, live, "patch", object); err != nil {
		return err
	}
	var given struct {
		Spec jsontext.Value `json:"spec"`
	}
	if err := json.Unmarshal(d.JSON, &given); err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[{"op":"add","path":"/spec","value":%s}]`, given.Spec)
	return live.Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch), client.DryRunAll)
}

// may asks beforehand, because RBAC's refusal of a dry run has the same code as the webhook's.
func may(ctx context.Context, live client.Client, verb string, object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	resource := strings.ToLower(kind.Kind) + "s"
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: verb, Group: kind.Group, Resource: resource, Namespace: object.GetNamespace(), Name: object.GetName(),
		},
	}}
	err := live.Create(ctx, review)
	if err != nil || review.Status.Allowed {
		return err
	}
	return fmt.Errorf("a dry run needs the right to %s %s", verb, resource)
}
