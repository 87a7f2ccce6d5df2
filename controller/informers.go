package controller

import (
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/revision"
	"github.com/inlay-k8s/inlay/internal/survey"
)

// CacheOptions keep the informers small. All but those of configs hold metadata only, and little of that.
func CacheOptions(scope *survey.Scope) cache.Options {
	options := cache.Options{
		ReaderFailOnMissingInformer: true,
		DefaultTransform:            keep(false, v1alpha1.RevisionLabel, v1alpha1.UnusedAnnotation, v1alpha1.EnforcedLabel, v1alpha1.RolloutsAnnotation),
		ByObject: map[client.Object]cache.ByObject{
			revision.Metadata(survey.PodKind): {
				Field:     survey.Unfinished,
				Transform: keep(true, v1alpha1.RevisionsAnnotation, v1alpha1.RestartAnnotation, corev1.MirrorPodAnnotationKey),
			},
			revision.Metadata(revision.NodeKind): {Transform: keep(true)},
		},
	}
	for _, namespace := range scope.Only {
		if options.DefaultNamespaces == nil {
			options.DefaultNamespaces = map[string]cache.Config{}
		}
		options.DefaultNamespaces[namespace] = cache.Config{}
	}
	return options
}

// keep returns a transform that leaves only the given labels and annotations, or all labels and the owners too.
func keep(identity bool, keys ...string) func(any) (any, error) {
	return func(item any) (any, error) {
		object, ok := item.(metav1.Object)
		if !ok {
			return item, nil
		}
		object.SetNamespace(intern(object.GetNamespace()))
		object.SetManagedFields(nil)
		object.SetFinalizers(nil)
		object.SetAnnotations(only(object.GetAnnotations(), keys))
		if !identity {
			object.SetLabels(only(object.GetLabels(), keys))
			object.SetOwnerReferences(nil)
			return item, nil
		}
		labels := make(map[string]string, len(object.GetLabels()))
		for key, value := range object.GetLabels() {
			labels[intern(key)] = intern(value)
		}
		object.SetLabels(labels)
		return item, nil
	}
}

func only(from map[string]string, keys []string) (kept map[string]string) {
	for _, key := range keys {
		if value, ok := from[key]; ok {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[key] = intern(value)
		}
	}
	return kept
}

// intern lets the pods of a workload share their labels and their record.
func intern(text string) string { return unique.Make(text).Value() }
