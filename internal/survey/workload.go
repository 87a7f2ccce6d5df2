package survey

import (
	"context"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// Workload is what makes a group's pods, as far as a restart is concerned.
type Workload struct {
	Kind, Name string
	// Obstacle says why Inlay does not restart it, or is empty.
	Obstacle string
	// Rolling says that a rollout is replacing these pods already.
	Rolling bool

	// Object and Template are set for a Deployment, StatefulSet or DaemonSet.
	Object   client.Object
	Template *corev1.PodTemplateSpec
}

func (w *Workload) String() string { return w.Kind + "/" + w.Name }

// Owners finds the workloads of pods, and reads each only once.
type Owners struct {
	Live client.Reader
	seen map[types.UID]client.Object
}

// Of returns the workload that makes the group's pods.
func (o *Owners) Of(ctx context.Context, g *Group) (*Workload, error) {
	pod := g.Pods[0]
	w := &Workload{Kind: "Pod", Name: pod.Name, Obstacle: "no controller would create it again"}
	var set *appsv1.ReplicaSet
	for ref := metav1.GetControllerOfNoCopy(pod); ref != nil; ref = metav1.GetControllerOfNoCopy(set) {
		w = &Workload{Kind: ref.Kind, Name: ref.Name, Obstacle: "only Deployments, StatefulSets and DaemonSets are restarted"}
		owner, err := o.read(ctx, pod.Namespace, ref)
		if owner == nil {
			return w, err
		}
		if rs, ok := owner.(*appsv1.ReplicaSet); ok && set == nil {
			set = rs
			continue
		}
		w.describe(owner, set, pod)
		break
	}
	return w, nil
}

// read returns nil for an owner that has gone, or is of a kind that Inlay does not know.
func (o *Owners) read(ctx context.Context, namespace string, ref *metav1.OwnerReference) (client.Object, error) {
	if owner, ok := o.seen[ref.UID]; ok {
		return owner, nil
	}
	owner := map[string]client.Object{
		"ReplicaSet": &appsv1.ReplicaSet{}, "Deployment": &appsv1.Deployment{}, "StatefulSet": &appsv1.StatefulSet{}, "DaemonSet": &appsv1.DaemonSet{},
	}[ref.Kind]
	if owner == nil || ref.APIVersion != appsv1.SchemeGroupVersion.String() {
		return nil, nil
	}
	if err := o.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, owner); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading %s %q: %w", ref.Kind, ref.Name, err)
	}
	if owner.GetUID() != ref.UID || owner.GetDeletionTimestamp() != nil {
		owner = nil
	}
	if o.seen == nil {
		o.seen = map[types.UID]client.Object{}
	}
	o.seen[ref.UID] = owner
	return owner, nil
}

func (w *Workload) describe(owner client.Object, set *appsv1.ReplicaSet, pod *metav1.PartialObjectMetadata) {
	const onDelete = "its update strategy is OnDelete"
	// A workload's status tells which pods are old only once its controller has seen the latest spec.
	unobserved := func(observed int64) bool { return observed > 0 && observed < owner.GetGeneration() }

	obstacle := ""
	switch o := owner.(type) {
	case *appsv1.Deployment:
		w.Template = &o.Spec.Template
		w.Rolling = set != nil && !sameTemplate(set.Spec.Template, o.Spec.Template) || o.Spec.Replicas != nil && *o.Spec.Replicas == 0
		if o.Spec.Paused {
			obstacle = "it is paused"
		}
	case *appsv1.StatefulSet:
		w.Template = &o.Spec.Template
		w.Rolling = unobserved(o.Status.ObservedGeneration) || pod.Labels[appsv1.StatefulSetRevisionLabel] != o.Status.UpdateRevision
		if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			obstacle = onDelete
		}
	case *appsv1.DaemonSet:
		w.Template = &o.Spec.Template
		// After a rollback, pods from an earlier generation of the template may be up to date.
		earlier := pod.Labels["pod-template-generation"] != o.Annotations[appsv1.DeprecatedTemplateGeneration]
		w.Rolling = unobserved(o.Status.ObservedGeneration) || earlier && o.Status.UpdatedNumberScheduled < o.Status.DesiredNumberScheduled
		if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			obstacle = onDelete
		}
	default:
		return
	}
	if ref := metav1.GetControllerOfNoCopy(owner); ref != nil {
		obstacle = fmt.Sprintf("%s %q controls it", ref.Kind, ref.Name)
	}
	w.Object, w.Obstacle = owner, obstacle
	w.Rolling = w.Rolling || pod.Annotations[v1alpha1.RestartAnnotation] != w.Template.Annotations[v1alpha1.RestartAnnotation]
}

func sameTemplate(ofSet, ofDeployment corev1.PodTemplateSpec) bool {
	for _, t := range []*corev1.PodTemplateSpec{&ofSet, &ofDeployment} {
		t.Labels = maps.Clone(t.Labels)
		delete(t.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	}
	return equality.Semantic.DeepEqual(ofSet, ofDeployment)
}

// NextPod returns a pod like those that the workload would make in place of sample.
func (w *Workload) NextPod(sample *corev1.Pod) *corev1.Pod {
	template := w.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.OwnerReferences = sample.Namespace, sample.OwnerReferences
	for _, key := range []string{appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel} {
		if value, ok := sample.Labels[key]; ok {
			metav1.SetMetaDataLabel(&pod.ObjectMeta, key, value)
		}
	}
	switch o := w.Object.(type) {
	case *appsv1.DaemonSet:
		pod.Spec.Affinity = sample.Spec.Affinity
	case *appsv1.StatefulSet:
		for _, claim := range o.Spec.VolumeClaimTemplates {
			source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
			pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
			pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: source})
		}
	}
	return pod
}
