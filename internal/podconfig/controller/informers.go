package controller

import (
	"context"
	"hash/maphash"
	"maps"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/revision"
	"github.com/inlay-k8s/inlay/internal/survey"
)

// CacheOptions keep the informers small. All but those of configs hold metadata only, and little of that.
func CacheOptions(scope *podconfig.Scope) cache.Options {
	options := cache.Options{
		ReaderFailOnMissingInformer: true,
		DefaultTransform:            trim,
		NewInformer:                 newPagingInformer,
		ByObject:                    map[client.Object]cache.ByObject{revision.Metadata(survey.PodKind): {Field: survey.Unfinished}},
	}
	for _, namespace := range scope.Only {
		if options.DefaultNamespaces == nil {
			options.DefaultNamespaces = map[string]cache.Config{}
		}
		options.DefaultNamespaces[namespace] = cache.Config{}
	}
	return options
}

// listPage is how many objects are held whole at a time.
const listPage = 250

// newPagingInformer trims a list page by page. An informer asks for one that the API server sends
// in one piece, and a pod's metadata is ten times what is kept of it. Where the API server can
// stream the first objects as a watch, the informer does not list at all.
func newPagingInformer(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
	whole := toolscache.ToListerWatcherWithContext(source)
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page, err := whole.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		return page, meta.EachListItem(page, func(item runtime.Object) error {
			_, err := trim(item)
			return err
		})
	})
	return toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list, _, err := pages.ListWithAlloc(ctx, metav1.ListOptions{Limit: listPage})
			return list, err
		},
		WatchFuncWithContext: whole.WatchWithContext,
	}, kind, resync, indexers)
}

// trim leaves only the labels, annotations and owners that the controller reads.
func trim(item any) (any, error) {
	object, ok := item.(client.Object)
	if !ok {
		return item, nil
	}
	labels, annotations := object.GetLabels(), object.GetAnnotations()
	switch object.GetObjectKind().GroupVersionKind() {
	case survey.PodKind:
		annotations = only(annotations, v1alpha1.RevisionsAnnotation, v1alpha1.RestartAnnotation, corev1.MirrorPodAnnotationKey)
	case revision.NodeKind:
		annotations = nil
	default:
		labels = only(labels, v1alpha1.RevisionLabel, v1alpha1.EnforcedLabel)
		annotations = only(annotations, v1alpha1.UnusedAnnotation, v1alpha1.RolloutsAnnotation)
		object.SetOwnerReferences(nil)
	}
	object.SetLabels(share(labels))
	object.SetAnnotations(share(annotations))
	object.SetManagedFields(nil)
	object.SetFinalizers(nil)
	return item, nil
}

func only(from map[string]string, keys ...string) (kept map[string]string) {
	for _, key := range keys {
		if value, ok := from[key]; ok {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[key] = value
		}
	}
	return kept
}

var (
	// recent holds maps by their hash, each until another takes its place.
	recent     [4096]atomic.Pointer[map[string]string]
	recentSeed = maphash.MakeSeed()
)

// share returns an equal map that was seen lately, or m. Thus the pods of a workload have one map of labels
// and one copy of their record. Nothing may change what an informer holds.
func share(m map[string]string) map[string]string {
	if len(m) == 0 {
		return nil
	}
	var hash uint64
	for key, value := range m {
		hash += maphash.Comparable(recentSeed, [2]string{key, value})
	}
	slot := &recent[hash%uint64(len(recent))]
	if seen := slot.Load(); seen != nil && maps.Equal(*seen, m) {
		return *seen
	}
	slot.Store(&m)
	return m
}
