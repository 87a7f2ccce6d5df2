package validate

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func memory(name corev1.ResourceName, amount string) corev1.ResourceList {
	return corev1.ResourceList{name: resource.MustParse(amount)}
}

func podWith(limits ...string) *corev1.Pod {
	pod := new(corev1.Pod)
	for _, limit := range limits {
		resources := corev1.ResourceRequirements{Limits: memory(corev1.ResourceMemory, limit)}
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Resources: resources})
	}
	return pod
}

func TestOverQuota(t *testing.T) {
	for name, test := range map[string]struct {
		used    string
		running int
		after   *corev1.Pod
		over    bool
	}{
		"a pod of the same size fits a full quota":    {"4Gi", 4, podWith("1Gi"), false},
		"one larger pod fits":                         {"3Gi", 1, podWith("1Gi", "1Gi"), false},
		"two do not":                                  {"3Gi", 2, podWith("1Gi", "1Gi"), true},
		"the first pod fitted, and no longer does":    {"3Gi", 0, podWith("1Gi", "1Mi"), true},
		"the first pod did not fit before this write": {"4Gi", 0, podWith("1Gi", "1Mi"), false},
	} {
		quota := &corev1.ResourceQuota{Status: corev1.ResourceQuotaStatus{
			Hard: memory(corev1.ResourceLimitsMemory, "4Gi"), Used: memory(corev1.ResourceLimitsMemory, test.used),
		}}
		if got := overQuota(quota, podWith("1Gi"), test.after, test.running); (got != "") != test.over {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
