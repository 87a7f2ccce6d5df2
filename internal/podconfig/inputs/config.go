package inputs

import (
	"encoding/json"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

// ConfigKind is a kind of config.
type ConfigKind struct {
	// Name is a kind of the v1alpha1 API.
	Name    string
	Compile func(client.Object) *plan.Config
}

// KindOf returns the kind whose objects are compiled by a function.
func KindOf[T client.Object](name string, compile func(T) *plan.Config) ConfigKind {
	return ConfigKind{name, func(object client.Object) *plan.Config { return compile(object.(T)) }}
}

// PodConfigs is the kind of PodConfigs.
var PodConfigs = KindOf(v1alpha1.PodConfigKind, plan.Compile)

func (k ConfigKind) kind() kind[*Config] {
	return kind[*Config]{
		gvk:           v1alpha1.GroupVersion.WithKind(k.Name),
		clusterScoped: k.Name == v1alpha1.ClusterPodConfigKind,
		keep: func(object client.Object) *Config {
			// These are larger than all the rest.
			object.SetAnnotations(nil)
			object.SetManagedFields(nil)
			return &Config{Object: object, Compiled: sync.OnceValue(func() *plan.Config { return k.Compile(object) })}
		},
	}
}

// Config is a config of any kind, as it is written.
type Config struct {
	client.Object
	Compiled func() *plan.Config
}

// VersionData is the data of the ControllerRevision that holds a version.
type VersionData struct {
	Config podconfig.Key `json:"config"`
	Hash   string        `json:"hash"`
	// Spec is nil for the config's deletion.
	Spec *v1alpha1.PodConfigSpec `json:"spec,omitempty"`
	// NamespaceSelector is the rest of a ClusterPodConfig's spec.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
}

// Version is one spec of a config, or its deletion.
type Version struct {
	// Metadata has no name until the version is stored.
	Metadata
	VersionData
	Number int64
	// Outcome is nil until its rollout has ended.
	Outcome *v1alpha1.VersionOutcome

	compiled func() *plan.Config
}

// Stored is false for a spec that the controller has yet to see.
func (v *Version) Stored() bool { return v.Name != "" }

// Object returns a config with the version's spec, which it must have. A ClusterPodConfig takes no namespace.
func (v *Version) Object(namespace string) v1alpha1.AnyPodConfig {
	return plan.ObjectOf(v.Config, metav1.ObjectMeta{Namespace: namespace}, v.NamespaceSelector, *v.Spec)
}

// ForRollout returns the version as a rollout sees it.
func (v *Version) ForRollout() rollout.Version {
	return rollout.Version{Number: v.Number, Hash: v.Hash, Created: v.CreationTimestamp.Time, Outcome: v.Outcome}
}

// Failed reports whether the version did harm, or its check failed.
func (v *Version) Failed() bool { return new(v.ForRollout()).Failed() }

var versionKind = kind[*Version]{
	gvk:    RevisionKind,
	labels: labels.SelectorFromSet(labels.Set{v1alpha1.VersionLabel: "true"}),
	shared: true,
	keep:   keepVersion,
}

// keepVersion leaves Config zero in a version that cannot be read, which no config then has.
func keepVersion(object client.Object) *Version {
	revision := object.(*appsv1.ControllerRevision)
	v := &Version{Metadata: identity(revision, RevisionKind), Number: revision.Revision}
	if json.Unmarshal(revision.Data.Raw, &v.VersionData) != nil {
		v.VersionData = VersionData{}
	}
	if json.Unmarshal([]byte(revision.Annotations[v1alpha1.OutcomeAnnotation]), &v.Outcome) != nil {
		v.Outcome = nil
	}
	v.compiled = sync.OnceValue(func() *plan.Config {
		c := plan.CompileAny(v.Object(v.Namespace))
		c.Version = v.Hash
		return c
	})
	return v
}
