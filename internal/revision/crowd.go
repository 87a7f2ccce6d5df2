package revision

import (
	"context"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

const (
	// crowd is the number of configs above which the API server cannot list them all every sharedFor.
	crowd = 100
	// crowdListedFor is how long a burst shares the list of a crowd.
	crowdListedFor = 5 * time.Second
)

// configsFor is Configs for admitting a pod. In a burst it checks a crowd of configs only by their
// number and by those that choose the pod. Any other change takes its watch event, or crowdListedFor.
func (v *View) configsFor(podLabels map[string]string) (*plan.Configs, error) {
	if known, ok := v.configs.peek(v.key("")); !ok || v.maxAge == 0 || len(known.All()) <= crowd {
		return v.Configs()
	}
	configs, err := v.sharing(crowdListedFor).Configs()
	if err != nil {
		return nil, err
	}
	// The list also reports an error, if that lasts.
	if count, err := v.counts.get(v, v.key("")); err != nil || count != len(configs.All()) {
		return v.Configs()
	}
	for _, c := range configs.Matching(podLabels) {
		if version, err := v.specs.get(v, v.key(c.Key.ID())); err != nil || version != specVersion(c.Meta) {
			return v.Configs()
		}
	}
	return configs, nil
}

// loadCount gives the count no version: it is the list of configs that ends a burst when they change.
func (c *Cache) loadCount(ctx context.Context, key types.NamespacedName, _ *versioned[int]) (*versioned[int], error) {
	podConfigs, zuul := MetadataList(podConfigKind), MetadataList(zuulKind)
	err := c.Kinds.list(ctx, c.client, key.Namespace, podConfigs, zuul, client.Limit(1))
	count := func(page *metav1.PartialObjectMetadataList) int {
		return len(page.Items) + int(ptr.Deref(page.RemainingItemCount, 0))
	}
	return &versioned[int]{value: count(podConfigs) + count(zuul)}, err
}

func (c *Cache) loadSpecVersion(ctx context.Context, key types.NamespacedName, _ *versioned[string]) (*versioned[string], error) {
	kind := podConfigKind
	if name, ok := strings.CutPrefix(key.Name, zuulKind.Kind+"/"); ok {
		kind, key.Name = zuulKind, name
	}
	meta := Metadata(kind)
	_, err := get(ctx, c.client, kind, key, meta)
	return &versioned[string]{value: specVersion(&meta.ObjectMeta)}, err
}
