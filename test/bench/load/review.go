package load

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
)

// tokenVolume starts the name of the service account's volume. The rest differs from pod to pod.
const tokenVolume = "kube-api-access-"

// Unique is a hostname that each review fills with random letters, so that no pod is a replica of another.
const Unique = "unique-xxxxx"

// reviews makes the reviews of one pod's replicas, in place, so that the clients take little of the machine.
type reviews struct {
	body []byte
	// uid is the offset of the review's uid, and letters are those of the random letters.
	uid     int
	letters []int
}

func newReviews(pod *corev1.Pod) (*reviews, error) {
	pod = pod.DeepCopy()
	fields, err := managedFields(pod)
	if err != nil {
		return nil, fmt.Errorf("working out the pod's managedFields: %w", err)
	}
	pod.ManagedFields = []metav1.ManagedFieldsEntry{{
		Manager: "kube-controller-manager", Operation: metav1.ManagedFieldsOperationUpdate,
		APIVersion: "v1", Time: new(metav1.Now()), FieldsType: "FieldsV1", FieldsV1: fields,
	}}

	uid := uuid.NewUUID()
	r := new(reviews)
	r.body, err = json.Marshal(review(uid, pod))
	if err != nil {
		return nil, err
	}
	r.uid = bytes.Index(r.body, []byte(uid))
	for at := range r.body {
		for _, before := range []string{`"name":"` + tokenVolume, `"hostname":"` + strings.TrimRight(Unique, "x")} {
			if bytes.HasPrefix(r.body[at:], []byte(before)) {
				r.letters = append(r.letters, at+len(before))
			}
		}
	}
	return r, nil
}

// review is what the API server sends when a ReplicaSet creates the pod.
func review(uid types.UID, pod *corev1.Pod) *admissionv1.AdmissionReview {
	kind := metav1.GroupVersionKind{Version: "v1", Kind: "Pod"}
	resource := metav1.GroupVersionResource{Version: "v1", Resource: "pods"}
	return &admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"},
		Request: &admissionv1.AdmissionRequest{
			UID: uid, Kind: kind, Resource: resource, RequestKind: &kind, RequestResource: &resource,
			Namespace: pod.Namespace, Operation: admissionv1.Create, DryRun: new(false),
			UserInfo: authenticationv1.UserInfo{
				Username: "system:serviceaccount:kube-system:replicaset-controller",
				UID:      string(uuid.NewUUID()),
				Groups: []string{
					"system:serviceaccounts",
					"system:serviceaccounts:kube-system",
					"system:authenticated",
				},
				Extra: map[string]authenticationv1.ExtraValue{
					"authentication.kubernetes.io/credential-id": {"JTI=" + string(uuid.NewUUID())},
				},
			},
			Object:  runtime.RawExtension{Object: pod},
			Options: runtime.RawExtension{Raw: []byte(`{"kind":"CreateOptions","apiVersion":"meta.k8s.io/v1"}`)},
		},
	}
}

// managedFields lists what the pod's creator set, which leaves out what the API server's own plugins add.
func managedFields(pod *corev1.Pod) (*metav1.FieldsV1, error) {
	created := pod.DeepCopy()
	created.Spec.Tolerations = slices.DeleteFunc(created.Spec.Tolerations, func(t corev1.Toleration) bool {
		return t.TolerationSeconds != nil
	})
	created.Spec.Volumes = slices.DeleteFunc(created.Spec.Volumes, func(v corev1.Volume) bool {
		return strings.HasPrefix(v.Name, tokenVolume)
	})
	for _, containers := range [][]corev1.Container{created.Spec.InitContainers, created.Spec.Containers} {
		for i := range containers {
			containers[i].VolumeMounts = slices.DeleteFunc(containers[i].VolumeMounts, func(m corev1.VolumeMount) bool {
				return strings.HasPrefix(m.Name, tokenVolume)
			})
		}
	}

	converter := applyconfigurations.NewTypeConverter(scheme.Scheme)
	before, err := converter.ObjectToTyped(&corev1.Pod{TypeMeta: pod.TypeMeta})
	if err != nil {
		return nil, err
	}
	after, err := converter.ObjectToTyped(created)
	if err != nil {
		return nil, err
	}
	changes, err := before.Compare(after)
	if err != nil {
		return nil, err
	}
	text, err := changes.Added.ToJSON()
	return metav1.NewFieldsV1(string(text)), err
}

func (r *reviews) clone() *reviews {
	return &reviews{slices.Clone(r.body), r.uid, r.letters}
}

// next turns the body into the review of another replica, and returns its uid.
func (r *reviews) next() string {
	uid, letters := string(uuid.NewUUID()), rand.String(5)
	copy(r.body[r.uid:], uid)
	for _, at := range r.letters {
		copy(r.body[at:], letters)
	}
	return uid
}
