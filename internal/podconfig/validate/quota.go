package validate

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// usage returns what a pod counts for in a quota.
func usage(pod *corev1.Pod) corev1.ResourceList {
	used := corev1.ResourceList{}
	for name, amount := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		used[name], used["requests."+name] = amount, amount
	}
	for name, amount := range resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{}) {
		used["limits."+name] = amount
	}
	return used
}

// growth returns how much more of each resource one pod takes than another.
func growth(before, after *corev1.Pod) corev1.ResourceList {
	more, was := corev1.ResourceList{}, usage(before)
	for name, amount := range usage(after) {
		amount = amount.DeepCopy()
		amount.Sub(was[name])
		if amount.Sign() > 0 {
			more[name] = amount
		}
	}
	return more
}

// overQuota says how a quota would be exceeded once each of some running pods has been replaced by a larger one,
// or is empty. With no running pod, it is about the first.
func overQuota(quota *corev1.ResourceQuota, before, after *corev1.Pod, running int) string {
	more := growth(before, after)
	for _, name := range slices.Sorted(maps.Keys(more)) {
		hard, limited := quota.Status.Hard[name]
		total := quota.Status.Used[name].DeepCopy()
		if running == 0 {
			total.Add(usage(before)[name])
		}
		fitsToday := total.Cmp(hard) <= 0
		total.Add(times(more[name], max(running, 1)))
		if limited && fitsToday && total.Cmp(hard) > 0 {
			return fmt.Sprintf("ResourceQuota %q allows %s of %s, and the namespace would need %s",
				quota.Name, &hard, name, &total)
		}
	}
	return ""
}

func times(amount resource.Quantity, n int) resource.Quantity {
	amount = amount.DeepCopy()
	amount.Mul(int64(n))
	return amount
}

// scoped reports whether a quota counts only some pods.
func scoped(quota *corev1.ResourceQuota) bool {
	return len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil
}
