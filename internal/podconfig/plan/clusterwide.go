package plan

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// CompileClusterWide prepares a ClusterPodConfig, which must not be changed afterwards.
func CompileClusterWide(cpc *v1alpha1.ClusterPodConfig) *Config {
	c := compile(podconfig.ClusterKeyOf(cpc.Name), &cpc.ObjectMeta, cpc)
	c.NamespaceSelector = cpc.Spec.NamespaceSelector
	c.Version = digest(append(encodeAPI(c.NamespaceSelector), c.Version...))
	var err error
	c.Namespaces, err = metav1.LabelSelectorAsSelector(c.NamespaceSelector)
	if err != nil {
		c.Namespaces = labels.Nothing()
		c.Findings.Refuse(c.Key, "namespaceSelector", err.Error())
	}
	return c
}

// CompileAny prepares a config of either kind.
func CompileAny(object v1alpha1.AnyPodConfig) *Config {
	if cpc, isClusterWide := object.(*v1alpha1.ClusterPodConfig); isClusterWide {
		return CompileClusterWide(cpc)
	}
	return Compile(object.(*v1alpha1.PodConfig))
}

// ObjectOf returns the object of a key's kind. Only a ClusterPodConfig takes the selector of namespaces.
func ObjectOf(
	key podconfig.Key, meta metav1.ObjectMeta, namespaces *metav1.LabelSelector, spec v1alpha1.PodConfigSpec,
) v1alpha1.AnyPodConfig {
	meta.Name = key.Name
	if !key.ClusterWide() {
		return &v1alpha1.PodConfig{ObjectMeta: meta, Spec: spec}
	}
	meta.Namespace = ""
	return &v1alpha1.ClusterPodConfig{
		ObjectMeta: meta,
		Spec:       v1alpha1.ClusterPodConfigSpec{NamespaceSelector: namespaces, PodConfigSpec: spec},
	}
}

// WithSpec returns the config as it would be with another spec.
func (c *Config) WithSpec(spec v1alpha1.PodConfigSpec) *Config {
	return CompileAny(ObjectOf(c.Key, *c.Meta, c.NamespaceSelector, spec))
}

// Required returns the config that a pod's inlay.dev/require label gives it, or nil.
// A namespace's own config hides a ClusterPodConfig of the same name.
func (cs *Configs) Required(name string) *Config {
	if c := cs.byKey[podconfig.KeyOf(name)]; c != nil {
		return c
	}
	return cs.byKey[podconfig.ClusterKeyOf(name)]
}

// Read returns the object that a layer's reference names, or nil. It is the only way into Inlay's namespace.
func Read(in Inputs, ref render.Ref) (*Object, error) {
	if ref.Shared {
		return in.Shared(ref.Kind, ref.Name)
	}
	return in.Object(ref.Kind, ref.Name)
}

func describeMissingShared(object *Object, ref render.Ref) string {
	if object == nil {
		return fmt.Sprintf("%s %q does not exist in Inlay's namespace; create it there", ref.Kind, ref.Name)
	}
	return fmt.Sprintf("%s %q in Inlay's namespace has no key %q; add it", ref.Kind, ref.Name, ref.Key)
}
