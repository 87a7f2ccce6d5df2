package controller

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	k8swatch "k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/revision"
	"github.com/inlay-k8s/inlay/internal/survey"
)

func TestAnInformerListsInPagesAndKeepsLittle(t *testing.T) {
	const pods = 2*listPage + 1
	source := &toolscache.ListWatch{
		ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// The API server ignores the limit of a list at version 0.
			if options.Limit != listPage || options.ResourceVersion != "" {
				t.Errorf("listed with %+v", options)
			}
			page := revision.MetadataList(survey.PodKind)
			from, _ := strconv.Atoi(options.Continue)
			for i := from; i < min(from+listPage, pods); i++ {
				pod := revision.Metadata(survey.PodKind)
				pod.Name, pod.Labels, pod.ManagedFields = fmt.Sprint(i), map[string]string{"app": "x"}, make([]metav1.ManagedFieldsEntry, 1)
				pod.Annotations = map[string]string{v1alpha1.RevisionsAnnotation: "record", "other": "text"}
				page.Items = append(page.Items, *pod)
			}
			if from+listPage < pods {
				page.Continue = fmt.Sprint(from + listPage)
			}
			return page, nil
		},
		WatchFuncWithContext: func(_ context.Context, options metav1.ListOptions) (k8swatch.Interface, error) {
			if options.SendInitialEvents != nil {
				return nil, errors.New("this server cannot stream a list")
			}
			return k8swatch.NewFake(), nil
		},
	}
	informer := newPagingInformer(source, revision.Metadata(survey.PodKind), 0, nil)
	go informer.RunWithContext(t.Context())
	toolscache.WaitForCacheSync(t.Context().Done(), informer.HasSynced)

	items, labelMaps := informer.GetStore().List(), map[uintptr]bool{}
	for _, item := range items {
		got := item.(*metav1.PartialObjectMetadata).ObjectMeta
		want := metav1.ObjectMeta{Name: got.Name, Labels: map[string]string{"app": "x"}, Annotations: map[string]string{v1alpha1.RevisionsAnnotation: "record"}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
		labelMaps[reflect.ValueOf(got.Labels).Pointer()] = true
	}
	if len(items) != pods || len(labelMaps) != 1 {
		t.Errorf("%d pods with %d maps of labels, want %d with one", len(items), len(labelMaps), pods)
	}
}
