package inputs

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// WhyHidden says why a cache that Connect has made lacks the ClusterPodConfigs.
const WhyHidden = "that takes the right to read ClusterPodConfigs, namespaces, the webhook configuration `inlay`, " +
	"and the Secrets, ConfigMaps and ControllerRevisions in Inlay's namespace"

// Connect returns a cache for a command. Besides the given kinds it has the ClusterPodConfigs,
// if its user may read them and all that they depend on.
func Connect(ctx context.Context, api client.Client, kinds []ConfigKind) (*Cache, error) {
	scope, err := scopeOf(ctx, api)
	if err != nil {
		return nil, err
	}
	kind := v1alpha1.GroupVersion.WithKind(v1alpha1.ClusterPodConfigKind)
	_, err = api.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if scope.Own == "" || meta.IsNoMatchError(err) {
		return NewCache(api, kinds, scope), nil
	}
	allowed, err := mayReadClusterWide(ctx, api, scope.Own)
	if allowed {
		kinds = append(slices.Clip(kinds), ClusterPodConfigs)
	}
	return NewCache(api, kinds, scope), err
}

// scopeOf reads an installation's scope from the selector by which pods are sent to it.
// The scope is empty for a user who may not read that.
func scopeOf(ctx context.Context, api client.Reader) (*podconfig.Scope, error) {
	scope := new(podconfig.Scope)
	var configuration admissionregistrationv1.MutatingWebhookConfiguration
	err := api.Get(ctx, client.ObjectKey{Name: "inlay"}, &configuration)
	if apierrors.IsForbidden(err) || len(configuration.Webhooks) == 0 {
		return scope, ignoreUnreadable(err)
	}
	for _, r := range configuration.Webhooks[0].NamespaceSelector.MatchExpressions {
		switch {
		case r.Key != corev1.LabelMetadataName:
		case r.Operator == metav1.LabelSelectorOpIn:
			scope.Only = r.Values
		case r.Operator == metav1.LabelSelectorOpNotIn && scope.Own == "":
			scope.Own = r.Values[len(r.Values)-1] // The chart lists kube-system first.
		}
	}
	return scope, nil
}

func ignoreUnreadable(err error) error {
	if apierrors.IsForbidden(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

func mayReadClusterWide(ctx context.Context, api client.Client, own string) (bool, error) {
	needs := []authorizationv1.ResourceAttributes{
		{Verb: "list", Group: v1alpha1.GroupVersion.Group, Resource: "clusterpodconfigs"},
		{Verb: "list", Resource: "namespaces"},
		{Verb: "list", Group: appsv1.GroupName, Resource: "controllerrevisions", Namespace: own},
		{Verb: "get", Resource: "secrets", Namespace: own},
		{Verb: "get", Resource: "configmaps", Namespace: own},
	}
	allowed := make([]bool, len(needs))
	var reviews errgroup.Group
	for i := range needs {
		reviews.Go(func() error {
			review := new(authorizationv1.SelfSubjectAccessReview)
			review.Spec.ResourceAttributes = &needs[i]
			err := api.Create(ctx, review)
			allowed[i] = review.Status.Allowed
			return err
		})
	}
	err := reviews.Wait()
	return !slices.Contains(allowed, false), err
}

// Hidden returns the ClusterPodConfigs that the view cannot read, but that have left their mark on the namespace
// or on some of its pods' versions.
func (v *View) Hidden(versions ...v1alpha1.Versions) ([]podconfig.Key, error) {
	if v.ClusterConfigs != nil {
		return nil, nil
	}
	namespace, err := v.metadata(NamespaceKind, types.NamespacedName{Name: v.Namespace})
	hidden := map[podconfig.Key]bool{}
	if namespace != nil {
		for name := range SelectionsOf(namespace) {
			hidden[podconfig.ClusterKeyOf(name)] = true
		}
	}
	for _, ofPod := range versions {
		for id := range ofPod {
			if key := podconfig.ParseID(id); key.ClusterWide() {
				hidden[key] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(hidden), podconfig.Key.Compare), ignoreUnreadable(err)
}
