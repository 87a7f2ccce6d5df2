package inputs

import (
	"hash/maphash"
	"maps"
	"slices"
	"sync/atomic"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// Scheme has the kinds that Inlay reads and writes.
var Scheme = newScheme()

func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme,
		policyv1.AddToScheme, authorizationv1.AddToScheme, admissionregistrationv1.AddToScheme, v1alpha1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
}

// The kinds of which only the metadata is watched.
var (
	SecretKind    = corev1.SchemeGroupVersion.WithKind("Secret")
	ConfigMapKind = corev1.SchemeGroupVersion.WithKind("ConfigMap")
	NodeKind      = corev1.SchemeGroupVersion.WithKind("Node")
	NamespaceKind = corev1.SchemeGroupVersion.WithKind("Namespace")
	SchemaKind    = v1alpha1.GroupVersion.WithKind(v1alpha1.ConfigSchemaKind)
)

// Listers has a Lister for each kind. They are all watched, or all live.
type Listers struct {
	// Configs has one for each namespaced kind of config that is in use.
	Configs []Lister[*Config]
	// ClusterConfigs is nil unless ClusterPodConfigs are in use.
	ClusterConfigs Lister[*Config]
	Versions       Lister[*Version]
	States         Lister[*v1alpha1.WorkloadState]
	// Metadata has one for each kind of which only the metadata is watched.
	Metadata map[schema.GroupVersionKind]Lister[*Metadata]
	// Workloads has one for each of WorkloadKinds.
	Workloads map[string]Lister[*Workload]
	// ReplicaSets are the templates of Deployments, and Revisions those of StatefulSets and DaemonSets.
	ReplicaSets, Revisions Lister[*Template]
	// Pods are those that have not finished.
	Pods      Lister[*Pod]
	CheckPods Lister[*CheckPod]
}

// AllConfigs returns the listers of every kind of config that is in use.
func (l *Listers) AllConfigs() []Lister[*Config] {
	if l.ClusterConfigs == nil {
		return l.Configs
	}
	return append(slices.Clip(l.Configs), l.ClusterConfigs)
}

// backend is where listers read from. watches is nil for the API server itself.
type backend struct {
	api     client.Reader
	reads   *sharedReads
	watches *watches
}

func newLister[T client.Object](b backend, k kind[T]) Lister[T] {
	if b.watches != nil {
		return newWatchedLister(b.watches, k)
	}
	return &liveLister[T]{kind: k, api: b.api, reads: b.reads}
}

func newListers(b backend, configKinds []ConfigKind) *Listers {
	l := &Listers{
		Versions:    newLister(b, versionKind),
		States:      newLister(b, stateKind),
		Metadata:    map[schema.GroupVersionKind]Lister[*Metadata]{},
		Workloads:   map[string]Lister[*Workload]{},
		ReplicaSets: newLister(b, replicaSetKind),
		Revisions:   newLister(b, revisionKind),
		Pods:        newLister(b, podKind),
		CheckPods:   newLister(b, checkPodKind),
	}
	for _, k := range configKinds {
		if k.Name == v1alpha1.ClusterPodConfigKind {
			l.ClusterConfigs = newLister(b, k.kind())
		} else {
			l.Configs = append(l.Configs, newLister(b, k.kind()))
		}
	}
	for _, gvk := range []schema.GroupVersionKind{SecretKind, ConfigMapKind, NodeKind, NamespaceKind, SchemaKind} {
		l.Metadata[gvk] = newLister(b, metadataKind(gvk))
	}
	for _, gvk := range WorkloadKinds {
		l.Workloads[gvk.Kind] = newLister(b, kind[*Workload]{gvk: gvk, keep: keepWorkload})
	}
	return l
}

var stateKind = kind[*v1alpha1.WorkloadState]{
	gvk: v1alpha1.GroupVersion.WithKind("WorkloadState"),
	keep: func(object client.Object) *v1alpha1.WorkloadState {
		object.SetManagedFields(nil)
		return object.(*v1alpha1.WorkloadState)
	},
}

func metadataKind(gvk schema.GroupVersionKind) kind[*Metadata] {
	return kind[*Metadata]{
		gvk:           gvk,
		metadataOnly:  true,
		clusterScoped: gvk == NodeKind || gvk == NamespaceKind || gvk == SchemaKind,
		shared:        gvk == SecretKind || gvk == ConfigMapKind,
		keep: func(object client.Object) *Metadata {
			m := identity(object, gvk)
			m.Labels = object.GetLabels()
			if gvk != NodeKind && gvk != NamespaceKind {
				m.Labels = only(m.Labels, v1alpha1.RevisionLabel, v1alpha1.LogLabel, v1alpha1.LiveLabel)
			}
			m.Annotations = only(object.GetAnnotations(),
				v1alpha1.UnusedAnnotation, v1alpha1.RolloutsAnnotation, v1alpha1.SelectedByAnnotation)
			return &m
		},
	}
}

// identity returns the metadata that is kept of every object.
func identity(object client.Object, gvk schema.GroupVersionKind) Metadata {
	m := Metadata{ObjectMeta: metav1.ObjectMeta{
		Namespace:         object.GetNamespace(),
		Name:              object.GetName(),
		UID:               object.GetUID(),
		ResourceVersion:   object.GetResourceVersion(),
		Generation:        object.GetGeneration(),
		CreationTimestamp: object.GetCreationTimestamp(),
		DeletionTimestamp: object.GetDeletionTimestamp(),
	}}
	m.SetGroupVersionKind(gvk)
	return m
}

func only(from map[string]string, keys ...string) map[string]string {
	var kept map[string]string
	for _, key := range keys {
		value, found := from[key]
		if !found {
			continue
		}
		if kept == nil {
			kept = map[string]string{}
		}
		kept[key] = value
	}
	return kept
}

var (
	// recentMaps holds maps by their hash, each until another takes its place.
	recentMaps [4096]atomic.Pointer[map[string]string]
	recentSeed = maphash.MakeSeed()
)

// intern returns an equal map that was seen lately, or m. Thus the pods of a workload have one map of labels
// and one copy of their record.
func intern(m map[string]string) map[string]string {
	if len(m) == 0 {
		return nil
	}
	var hash uint64
	for key, value := range m {
		hash += maphash.Comparable(recentSeed, [2]string{key, value})
	}
	slot := &recentMaps[hash%uint64(len(recentMaps))]
	seen := slot.Load()
	if seen != nil && maps.Equal(*seen, m) {
		return *seen
	}
	slot.Store(&m)
	return m
}
