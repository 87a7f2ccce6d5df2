package revision

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

// maxSingleReads is how many changed PodConfigs are read one by one, and not by listing them all.
const maxSingleReads = 32

var (
	podConfigKind = v1alpha1.GroupVersion.WithKind(v1alpha1.PodConfigKind)
	zuulKind      = v1alpha1.GroupVersion.WithKind(v1alpha1.ZuulTenantConfigKind)
)

func (c *Cache) loadConfigs(ctx context.Context, key types.NamespacedName, old *versioned[*plan.Configs]) (*versioned[*plan.Configs], error) {
	if old == nil || old.version == "" {
		return versionedConfigs(ListConfigs(ctx, c.client, key.Namespace, c.Kinds))
	}
	podConfigs, zuul := MetadataList(podConfigKind), MetadataList(zuulKind)
	if err := c.Kinds.list(ctx, c.client, key.Namespace, podConfigs, zuul); err != nil {
		return nil, err
	}
	kept, changed := unchanged(old.value, v1alpha1.PodConfigKind, podConfigs.Items)
	keptZuul, changedZuul := unchanged(old.value, v1alpha1.ZuulTenantConfigKind, zuul.Items)
	kept = append(kept, keptZuul...)
	switch {
	case len(changedZuul) > 0 || len(changed) > maxSingleReads:
		return versionedConfigs(ListConfigs(ctx, c.client, key.Namespace, c.Kinds))
	case len(changed) == 0 && len(kept) == len(old.value.All()):
		return old, nil
	}
	fresh, err := c.readPodConfigs(ctx, changed)
	return versionedConfigs(plan.NewConfigs(append(kept, fresh...)...), err)
}

// readPodConfigs reads them all at once, and leaves out those that have gone.
func (c *Cache) readPodConfigs(ctx context.Context, keys []types.NamespacedName) ([]*plan.Config, error) {
	configs := make([]*plan.Config, len(keys))
	var reads errgroup.Group
	for i, key := range keys {
		reads.Go(func() error {
			var pc v1alpha1.PodConfig
			found, err := get(ctx, c.client, podConfigKind, key, &pc)
			if found {
				configs[i] = compile(&pc)
			}
			return err
		})
	}
	err := reads.Wait()
	return slices.DeleteFunc(configs, func(c *plan.Config) bool { return c == nil }), err
}

// unchanged returns the configs whose spec is still the listed one, and the keys of the other items.
func unchanged(configs *plan.Configs, kind string, items []metav1.PartialObjectMetadata) (kept []*plan.Config, changed []types.NamespacedName) {
	for i := range items {
		item := &items[i]
		if c := configs.Get(podconfig.Key{Kind: kind, Name: item.Name}); c != nil && c.Meta.UID == item.UID && c.Meta.Generation == item.Generation {
			kept = append(kept, c)
		} else {
			changed = append(changed, client.ObjectKeyFromObject(item))
		}
	}
	return kept, changed
}

// versionedConfigs gives configs a version that does not change with their status.
func versionedConfigs(configs *plan.Configs, err error) (*versioned[*plan.Configs], error) {
	if err != nil {
		return nil, err
	}
	var versions []string
	for _, c := range configs.All() {
		versions = append(versions, specVersion(c.Meta))
	}
	return &versioned[*plan.Configs]{strings.Join(versions, " "), configs}, nil
}

func specVersion(meta *metav1.ObjectMeta) string {
	return string(meta.UID) + "/" + strconv.FormatInt(meta.Generation, 10)
}

func compile(pc *v1alpha1.PodConfig) *plan.Config {
	pc.Annotations, pc.ManagedFields = nil, nil // They are larger than all the rest.
	return plan.Compile(pc)
}

// ListConfigs reads and compiles the configs of a namespace.
func ListConfigs(ctx context.Context, reader client.Reader, namespace string, kinds Kinds) (*plan.Configs, error) {
	var podConfigs v1alpha1.PodConfigList
	var zuul v1alpha1.ZuulTenantConfigList
	if err := kinds.list(ctx, reader, namespace, &podConfigs, &zuul); err != nil {
		return nil, err
	}
	var configs []*plan.Config
	for i := range podConfigs.Items {
		configs = append(configs, compile(&podConfigs.Items[i]))
	}
	for i := range zuul.Items {
		configs = append(configs, sidecar.Compile(&zuul.Items[i]))
	}
	return plan.NewConfigs(configs...), nil
}

// list fills the lists of the kinds that are in use, both at once.
func (k Kinds) list(ctx context.Context, reader client.Reader, namespace string, podConfigs, zuul client.ObjectList, options ...client.ListOption) error {
	options = append(options, client.InNamespace(namespace))
	var group errgroup.Group
	for list, used := range map[client.ObjectList]bool{podConfigs: k.PodConfigs, zuul: k.Zuul} {
		if used {
			group.Go(func() error { return reader.List(ctx, list, options...) })
		}
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("listing the configs of namespace %q: %w", namespace, err)
	}
	return nil
}
