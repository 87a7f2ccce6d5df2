package inputs

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// The kinds of workloads, and of their templates.
var (
	DeploymentKind  = appsv1.SchemeGroupVersion.WithKind("Deployment")
	StatefulSetKind = appsv1.SchemeGroupVersion.WithKind("StatefulSet")
	DaemonSetKind   = appsv1.SchemeGroupVersion.WithKind("DaemonSet")
	CronJobKind     = batchv1.SchemeGroupVersion.WithKind("CronJob")
	ReplicaSetKind  = appsv1.SchemeGroupVersion.WithKind("ReplicaSet")
	RevisionKind    = appsv1.SchemeGroupVersion.WithKind("ControllerRevision")

	WorkloadKinds = []schema.GroupVersionKind{DeploymentKind, StatefulSetKind, DaemonSetKind, CronJobKind}
)

// NotRolled is why Inlay leaves alone the pods of any other owner.
const NotRolled = "only Deployments, StatefulSets and DaemonSets are restarted"

// Workload is what rollouts read of a Deployment, StatefulSet, DaemonSet or CronJob.
type Workload struct {
	Metadata
	// PodLabels and Token are from its template.
	PodLabels map[string]string
	Token     string
	// Unmanaged says why Inlay never rolls it, or is empty.
	Unmanaged        string
	Paused, Recreate bool
	// Replicas is 0 for a CronJob.
	Replicas, MaxUnavailable int
	// FirstOrdinal is a StatefulSet's lowest, and Partition the lowest that an update reaches.
	FirstOrdinal, Partition int

	// observed is true if its status is for its latest spec.
	observed bool
	// current picks its current template: a Deployment's digest, or a StatefulSet's revision.
	current string
}

func keepWorkload(object client.Object) *Workload {
	const onDelete = "its update strategy is OnDelete"
	w := new(Workload)
	switch o := object.(type) {
	case *appsv1.Deployment:
		w.Metadata = identity(o, DeploymentKind)
		w.Replicas, w.Paused = int(ptr.Deref(o.Spec.Replicas, 1)), o.Spec.Paused
		w.Recreate = o.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
		if rolling := o.Spec.Strategy.RollingUpdate; rolling != nil {
			w.MaxUnavailable = scaled(rolling.MaxUnavailable, w.Replicas, false)
		}
		w.observed, w.current = true, templateDigest(&o.Spec.Template)
	case *appsv1.StatefulSet:
		w.Metadata = identity(o, StatefulSetKind)
		w.Replicas = int(ptr.Deref(o.Spec.Replicas, 1))
		w.FirstOrdinal = int(ptr.Deref(o.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
		rolling := ptr.Deref(o.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
		w.MaxUnavailable = max(scaled(rolling.MaxUnavailable, w.Replicas, false), 1)
		w.Partition = w.FirstOrdinal + int(ptr.Deref(rolling.Partition, 0))
		w.observed, w.current = o.Status.ObservedGeneration >= o.Generation, o.Status.UpdateRevision
		if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			w.Unmanaged = onDelete
		}
	case *appsv1.DaemonSet:
		w.Metadata = identity(o, DaemonSetKind)
		w.Replicas = int(o.Status.DesiredNumberScheduled)
		if rolling := o.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
			w.MaxUnavailable = scaled(rolling.MaxUnavailable, w.Replicas, true)
		}
		w.observed = o.Status.ObservedGeneration >= o.Generation
		if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			w.Unmanaged = onDelete
		}
	case *batchv1.CronJob:
		w.Metadata, w.Unmanaged = identity(o, CronJobKind), NotRolled
	}
	if owner := ownerOf(object); owner.UID != "" {
		w.Unmanaged = fmt.Sprintf("%s %q controls it", owner.Kind, owner.Name)
	}
	template := TemplateOf(object)
	w.PodLabels, w.Token = template.Labels, template.Annotations[v1alpha1.RestartAnnotation]
	return w
}

func scaled(amount *intstr.IntOrString, total int, roundUp bool) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(amount, total, roundUp) // It is 0 if none is given.
	return n
}

// TemplateOf returns the pod template of a whole object of one of WorkloadKinds.
func TemplateOf(object client.Object) *corev1.PodTemplateSpec {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return &o.Spec.Template
	case *appsv1.StatefulSet:
		return &o.Spec.Template
	case *appsv1.DaemonSet:
		return &o.Spec.Template
	}
	return &object.(*batchv1.CronJob).Spec.JobTemplate.Spec.Template
}

// templateDigest is equal for a Deployment and the ReplicaSet that its controller takes for the current one.
func templateDigest(template *corev1.PodTemplateSpec) string {
	plain := *template
	plain.Labels = labels.Merge(plain.Labels, nil)
	delete(plain.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	data, err := plain.Marshal()
	utilruntime.Must(err)
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// Template is a ReplicaSet, or a revision of a StatefulSet or DaemonSet.
type Template struct {
	Metadata
	// ID is the TemplateID of its pods.
	ID string
	// OwnerName and OwnerUID are its workload's.
	OwnerName string
	OwnerUID  types.UID

	// key is what Workload.current is compared with.
	key    string
	token  string
	number int64
}

// CurrentTemplate returns the ID of the workload's current template, given its templates.
// It is empty until the workload's controller has made that.
func (w *Workload) CurrentTemplate(templates []*Template) string {
	var current *Template
	for _, t := range templates {
		switch {
		case w.Kind == DaemonSetKind.Kind:
			if current == nil || t.number > current.number {
				current = t
			}
		case t.key == w.current:
			if current == nil || t.CreationTimestamp.Before(&current.CreationTimestamp) {
				current = t
			}
		}
	}
	// The token shows whether a DaemonSet's newest revision has been seen yet.
	if current == nil || !w.observed || current.token != w.Token {
		return ""
	}
	return current.ID
}

var replicaSetKind = kind[*Template]{
	gvk: ReplicaSetKind,
	keep: func(object client.Object) *Template {
		set, owner := object.(*appsv1.ReplicaSet), ownerOf(object)
		return &Template{
			Metadata: identity(set, ReplicaSetKind), ID: string(set.UID), OwnerName: owner.Name, OwnerUID: owner.UID,
			key: templateDigest(&set.Spec.Template), token: set.Spec.Template.Annotations[v1alpha1.RestartAnnotation],
		}
	},
}

var revisionKind = kind[*Template]{gvk: RevisionKind, labels: withoutLabel(v1alpha1.VersionLabel), keep: keepRevision}

func keepRevision(object client.Object) *Template {
	revision, owner := object.(*appsv1.ControllerRevision), ownerOf(object)
	// A DaemonSet labels its pods with the revision's hash, and a StatefulSet with its name.
	hash := revision.Name
	if owner.Is(DaemonSetKind) {
		hash = revision.Labels[appsv1.ControllerRevisionHashLabelKey]
	}
	var patch struct {
		Spec struct {
			Template Metadata `json:"template"`
		} `json:"spec"`
	}
	_ = json.Unmarshal(revision.Data.Raw, &patch) // Other controllers keep data of any shape.
	return &Template{
		Metadata: identity(revision, RevisionKind), ID: revisionID(owner.UID, hash),
		OwnerName: owner.Name, OwnerUID: owner.UID,
		key: revision.Name, token: patch.Spec.Template.Annotations[v1alpha1.RestartAnnotation],
		number: revision.Revision,
	}
}

func withoutLabel(key string) labels.Selector {
	requirement, err := labels.NewRequirement(key, selection.DoesNotExist, nil)
	utilruntime.Must(err)
	return labels.NewSelector().Add(*requirement)
}
