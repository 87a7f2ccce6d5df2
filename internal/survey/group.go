// Package survey compares running pods with what they would get if they were created now.
// The controller, /validate-configs, `inlay status` and `inlay diff` all see pods through it.
package survey

import (
	"bytes"
	"cmp"
	"context"
	k8sjson "encoding/json"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
)

// PodKind is the kind of pods.
var PodKind = corev1.SchemeGroupVersion.WithKind("Pod")

// Unfinished selects the pods that may still run a container.
var Unfinished = fields.ParseSelectorOrDie("status.phase!=Succeeded,status.phase!=Failed")

// parallelReads bounds the pods that are read at once.
const parallelReads = 8

// ListPods returns the metadata of a namespace's unfinished pods, from the API server itself.
func ListPods(ctx context.Context, live client.Reader, namespace string, selector labels.Selector) ([]metav1.PartialObjectMetadata, error) {
	var pods []metav1.PartialObjectMetadata
	for next := ""; ; {
		page := revision.MetadataList(PodKind)
		options := &client.ListOptions{Namespace: namespace, LabelSelector: selector, FieldSelector: Unfinished, Limit: 500, Continue: next}
		if err := live.List(ctx, page, options); err != nil {
			return nil, fmt.Errorf("listing the pods of namespace %q: %w", namespace, err)
		}
		for _, pod := range page.Items {
			pod.ManagedFields = nil
			pods = append(pods, pod)
		}
		if next = page.Continue; next == "" {
			return pods, nil
		}
	}
}

// Group is pods that were made alike and given the same, so that one can stand for all.
type Group struct {
	// Pods are sorted by name.
	Pods []*metav1.PartialObjectMetadata
	// Pod is one of them, as it was when it was created. Load sets it.
	Pod *plan.Pod

	key groupKey
}

type groupKey struct {
	// maker is the pods' controller, or the pod itself if nothing shows that another is like it.
	maker          types.UID
	labels, record string
}

// Groups sorts into groups the pods that a config chooses, or once chose. It passes over those being deleted.
func Groups(pods []metav1.PartialObjectMetadata, configs *plan.Configs) []*Group {
	var groups []*Group
	byKey := map[groupKey]*Group{}
	for i := range pods {
		pod := &pods[i]
		matching, record := configs.Matching(pod.Labels), pod.Annotations[v1alpha1.RevisionsAnnotation]
		_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
		if len(matching) == 0 && record == "" || mirror || pod.Labels[v1alpha1.IgnoreLabel] == "true" || pod.DeletionTimestamp != nil {
			continue
		}

		key := groupKey{labels: labels.Set(pod.Labels).String(), record: record}
		owner := metav1.GetControllerOfNoCopy(pod)
		byNode := slices.ContainsFunc(matching, func(c *plan.Config) bool { return len(c.Spec.NodeSelector) > 0 })
		switch {
		case owner != nil && (!byNode || owner.Kind == "ReplicaSet"):
			key.maker = owner.UID
		case record == "" || byNode:
			key.maker = pod.UID
		}
		if byKey[key] == nil {
			byKey[key] = &Group{key: key}
			groups = append(groups, byKey[key])
		}
		byKey[key].Pods = append(byKey[key].Pods, pod)
	}
	for _, g := range groups {
		slices.SortFunc(g.Pods, func(a, b *metav1.PartialObjectMetadata) int { return cmp.Compare(a.Name, b.Name) })
	}
	slices.SortFunc(groups, func(a, b *Group) int { return cmp.Compare(a.Pods[0].Name, b.Pods[0].Name) })
	return groups
}

// Samples remembers the pods that stand for groups. What is read of a pod's spec never changes.
type Samples map[groupKey]*plan.Pod

// Load reads a pod for each group that known lacks one for. It returns the groups that still
// have a pod, and what to pass as known next time.
func Load(ctx context.Context, live client.Reader, groups []*Group, known Samples) ([]*Group, Samples, error) {
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelReads)
	for _, g := range groups {
		if g.Pod = known[g.key]; g.Pod == nil {
			reads.Go(func() error {
				pod, err := g.Sample(ctx, live)
				if pod != nil {
					_, g.Pod, err = Encode(pod)
				}
				return err
			})
		}
	}
	if err := reads.Wait(); err != nil {
		return nil, known, err
	}
	groups = slices.DeleteFunc(groups, func(g *Group) bool { return g.Pod == nil })
	known = make(Samples, len(groups))
	for _, g := range groups {
		known[g.key] = g.Pod
	}
	return groups, known, nil
}

// Sample reads one of the group's pods, as it was when it was created. It returns nil if all have gone.
func (g *Group) Sample(ctx context.Context, live client.Reader) (*corev1.Pod, error) {
	for _, meta := range g.Pods {
		var pod corev1.Pod
		if err := live.Get(ctx, client.ObjectKeyFromObject(meta), &pod); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading pod %q: %w", meta.Name, err)
		}
		if pod.UID != meta.UID {
			continue
		}
		// A scheduler's binding leaves no trace in managedFields, and a node that the creator named does.
		if !slices.ContainsFunc(pod.ManagedFields, func(m metav1.ManagedFieldsEntry) bool {
			return m.FieldsV1 != nil && bytes.Contains(m.FieldsV1.GetRawBytes(), []byte(`"f:nodeName"`))
		}) {
			pod.Spec.NodeName = ""
		}
		pod.ObjectMeta = metav1.ObjectMeta{Namespace: pod.Namespace, Labels: meta.Labels, Annotations: pod.Annotations, OwnerReferences: pod.OwnerReferences}
		pod.Spec.EphemeralContainers, pod.Status = nil, corev1.PodStatus{}
		return &pod, nil
	}
	return nil, nil
}

// Encode returns a pod's JSON, and the part of it that planning reads.
func Encode(pod *corev1.Pod) ([]byte, *plan.Pod, error) {
	data, err := k8sjson.Marshal(pod)
	if err != nil {
		return nil, nil, err
	}
	view := new(plan.Pod)
	return data, view, json.Unmarshal(data, view)
}

func (g *Group) String() string { return Pods(g.names()) }

// Pods names the first of some pods, and counts the others.
func Pods(names []string) string {
	if len(names) == 1 {
		return "pod " + names[0]
	}
	return fmt.Sprintf("pod %s and %d more", names[0], len(names)-1)
}
