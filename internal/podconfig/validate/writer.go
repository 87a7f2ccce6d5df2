package validate

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// checkWriter refuses a config that would have no effect in a namespace, or that a user may not write there.
func (v *Validator) checkWriter(
	ctx context.Context, user *authenticationv1.UserInfo, namespace string, key podconfig.Key,
) (podconfig.Findings, error) {
	var findings podconfig.Findings
	excluded, where := v.Scope.Excludes(namespace), "namespace "+namespace
	if key.ClusterWide() {
		namespace, excluded, where = metav1.NamespaceAll, "", "every namespace"
	}
	if !v.Cache.Has(key.Kind) {
		excluded = "this kind of config is switched off in Inlay's chart"
	}
	if excluded != "" {
		findings.Refuse(key, "metadata.namespace", "the config would have no effect: "+excluded)
		return findings, nil
	}
	allowed, err := v.mayCreatePods(ctx, user, namespace)
	if err == nil && !allowed {
		findings.Refuse(key, "spec", fmt.Sprintf("this config changes other people's pods, so its writer must be "+
			"allowed to create pods or Deployments in %s, and %s is not", where, user.Username))
	}
	return findings, err
}

func (v *Validator) mayCreatePods(
	ctx context.Context,
	user *authenticationv1.UserInfo,
	namespace string,
) (bool, error) {
	extra := map[string]authorizationv1.ExtraValue{}
	for key, values := range user.Extra {
		extra[key] = authorizationv1.ExtraValue(values)
	}
	either := []authorizationv1.ResourceAttributes{{Resource: "pods"}, {Group: "apps", Resource: "deployments"}}
	for _, what := range either {
		what.Verb, what.Namespace = "create", namespace
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: user.Username, UID: user.UID, Groups: user.Groups, Extra: extra, ResourceAttributes: &what,
		}}
		if err := v.Cache.Client.Create(ctx, review); err != nil {
			return false, fmt.Errorf("asking whether %s may create pods: %w", user.Username, err)
		}
		if review.Status.Allowed {
			return true, nil
		}
	}
	return false, nil
}
