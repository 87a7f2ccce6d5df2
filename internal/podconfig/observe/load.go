package observe

import (
	"bytes"
	"cmp"
	k8sjson "encoding/json"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/panics"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// ParallelRequests bounds the pods that are read or tried at once.
const ParallelRequests = 8

// Samples remembers the pods that stand for groups. What is read of a pod's spec never changes.
type Samples map[sampleKey]*plan.Pod

type sampleKey struct {
	// maker is the pods' template, a bare pod's UID, or the workload's UID and generation for its next pod.
	maker  string
	record string
}

func (g *Group) sampleKey() sampleKey {
	if len(g.Pods) == 0 {
		return sampleKey{maker: fmt.Sprint(g.Workload.Object.UID, "@", g.Workload.Generation)}
	}
	return sampleKey{cmp.Or(g.key.template, string(g.Pods[0].UID)), g.key.record}
}

// Load sets each group's Pod, and returns what to pass as known next time. It leaves nil if the pods have just gone.
func Load(view *inputs.View, groups []*Group, known Samples) (Samples, error) {
	first := map[sampleKey]*Group{}
	var reads errgroup.Group
	reads.SetLimit(ParallelRequests)
	for _, g := range groups {
		key := g.sampleKey()
		if first[key] != nil {
			continue
		}
		first[key], g.Pod = g, known[key]
		if g.Pod == nil {
			reads.Go(panics.AsError(func() error { return g.load(view) }))
		}
	}
	if err := reads.Wait(); err != nil {
		return known, err
	}

	samples := make(Samples, len(first))
	for key, g := range first {
		samples[key] = g.Pod
	}
	for _, g := range groups {
		if sample := samples[g.sampleKey()]; sample != nil {
			g.Pod = g.adapt(sample)
		}
	}
	return samples, nil
}

func (g *Group) load(view *inputs.View) error {
	pod, err := g.WholePod(view)
	if pod != nil {
		_, g.Pod, err = Encode(pod)
	}
	return err
}

// adapt gives a sample the labels and the node of this group's pods.
func (g *Group) adapt(sample *plan.Pod) *plan.Pod {
	pod := *sample
	pod.Spec.NodeName = cmp.Or(g.key.node, pod.Spec.NodeName)
	if len(g.Pods) > 0 {
		pod.Metadata.Labels = g.Labels()
	}
	return &pod
}

// WholePod reads one of the group's pods as it was when it was created, or else makes the next one.
// It returns nil if there is none.
func (g *Group) WholePod(view *inputs.View) (*corev1.Pod, error) {
	if len(g.Pods) == 0 {
		return g.NextPod(view)
	}
	for _, listed := range g.Pods {
		var pod corev1.Pod
		err := view.Client.Get(view.Context(), client.ObjectKeyFromObject(listed), &pod)
		if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading pod %q: %w", listed.Name, err)
		}
		if pod.UID == listed.UID {
			return asCreated(&pod), nil
		}
	}
	return nil, nil
}

func asCreated(pod *corev1.Pod) *corev1.Pod {
	// A scheduler's binding leaves no trace in managedFields, and a node that the creator named does.
	namedNode := slices.ContainsFunc(pod.ManagedFields, func(m metav1.ManagedFieldsEntry) bool {
		return m.FieldsV1 != nil && bytes.Contains(m.FieldsV1.GetRawBytes(), []byte(`"f:nodeName"`))
	})
	if !namedNode {
		pod.Spec.NodeName = ""
	}
	pod.ObjectMeta = metav1.ObjectMeta{
		Namespace: pod.Namespace, Name: pod.Name, GenerateName: pod.GenerateName,
		Labels: pod.Labels, Annotations: pod.Annotations, OwnerReferences: pod.OwnerReferences,
	}
	pod.Spec.EphemeralContainers, pod.Status = nil, corev1.PodStatus{}
	dropMatchLabelKeys(&pod.Spec)
	return pod
}

// dropMatchLabelKeys removes what the API server has merged into the selectors. It refuses a pod that has both.
func dropMatchLabelKeys(spec *corev1.PodSpec) {
	for i := range spec.TopologySpreadConstraints {
		spec.TopologySpreadConstraints[i].MatchLabelKeys = nil
	}
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	for _, a := range []*corev1.PodAffinity{affinity.PodAffinity, (*corev1.PodAffinity)(affinity.PodAntiAffinity)} {
		if a == nil {
			continue
		}
		for i := range a.RequiredDuringSchedulingIgnoredDuringExecution {
			term := &a.RequiredDuringSchedulingIgnoredDuringExecution[i]
			term.MatchLabelKeys, term.MismatchLabelKeys = nil, nil
		}
		for i := range a.PreferredDuringSchedulingIgnoredDuringExecution {
			term := &a.PreferredDuringSchedulingIgnoredDuringExecution[i].PodAffinityTerm
			term.MatchLabelKeys, term.MismatchLabelKeys = nil, nil
		}
	}
}

// NextPod returns a pod like the one that would replace one of the group's, from its workload's template.
// Where there is no template it returns WholePod. The pod belongs to no template that is pinned.
func (g *Group) NextPod(view *inputs.View) (*corev1.Pod, error) {
	listed := g.Workload.Object
	if listed == nil {
		return g.WholePod(view)
	}
	empty, err := inputs.Scheme.New(listed.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	object := empty.(client.Object)
	if err := view.Client.Get(view.Context(), client.ObjectKeyFromObject(listed), object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}

	template := inputs.TemplateOf(object)
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name, pod.GenerateName, pod.Labels = listed.Namespace, "", listed.Name+"-", g.NextLabels()
	owner := metav1.OwnerReference{
		APIVersion: listed.APIVersion, Kind: listed.Kind, Name: listed.Name,
		UID: "next-pod-of-" + listed.UID, Controller: new(true),
	}
	switch o := object.(type) {
	case *appsv1.Deployment:
		owner.Kind = inputs.ReplicaSetKind.Kind
	case *appsv1.DaemonSet:
		if len(g.Pods) > 0 && g.Pods[0].Node != "" {
			pinToNode(&pod.Spec, g.Pods[0].Node)
		}
	case *appsv1.StatefulSet:
		pod.Name = pod.Labels[appsv1.StatefulSetPodNameLabel]
		addClaims(pod, o)
	default:
		owner.Kind = "Job"
	}
	pod.OwnerReferences = []metav1.OwnerReference{owner}
	return pod, nil
}

// pinToNode does as the DaemonSet controller does.
func pinToNode(spec *corev1.PodSpec, node string) {
	byName := corev1.NodeSelectorRequirement{
		Key:      metav1.ObjectNameField,
		Operator: corev1.NodeSelectorOpIn,
		Values:   []string{node},
	}
	spec.Affinity = cmp.Or(spec.Affinity, new(corev1.Affinity))
	spec.Affinity.NodeAffinity = &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{byName}}},
		},
	}
}

func addClaims(pod *corev1.Pod, set *appsv1.StatefulSet) {
	for _, claim := range set.Spec.VolumeClaimTemplates {
		volume := corev1.Volume{Name: claim.Name}
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + pod.Name}
		replaced := func(v corev1.Volume) bool { return v.Name == claim.Name }
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, replaced)
		pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
	}
}

// Encode returns a pod's JSON, and the part of it that planning reads.
func Encode(pod *corev1.Pod) ([]byte, *plan.Pod, error) {
	data, err := k8sjson.Marshal(pod)
	if err != nil {
		return nil, nil, err
	}
	planned := new(plan.Pod)
	return data, planned, json.Unmarshal(data, planned)
}

// Patched returns a pod, given as JSON, with a patch applied.
func Patched(pod, patch []byte) (*corev1.Pod, error) {
	data, err := plan.Apply(pod, patch)
	if err != nil {
		return nil, err
	}
	patched := new(corev1.Pod)
	return patched, k8sjson.Unmarshal(data, patched)
}
