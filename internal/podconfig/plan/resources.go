package plan

import (
	"maps"
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The resources of added containers are taken from the pod's own. Those already have the namespace's defaults
// and must meet its LimitRanges and quotas, so the planner has no need to read either.

// initResources returns the resources of an init container that runs to its end: those of the regular container
// with the most memory. A pod reserves the larger of an init container's needs and the sum of its containers',
// so this changes neither the pod's size nor its quality-of-service class.
func (p *Plan) initResources() corev1.ResourceRequirements {
	if p.options.hasResources() {
		return p.options.Resources
	}
	var largest corev1.ResourceRequirements
	most := int64(-1)
	for _, c := range p.pod.Spec.Containers {
		own := c.resources()
		memory := int64(math.MaxInt64)
		if limit, limited := own.Limits[corev1.ResourceMemory]; limited {
			memory = limit.Value()
		}
		if memory > most {
			largest, most = own, memory
		}
	}
	return largest
}

// sidecarResources returns the resources of a sidecar, which add to the pod's. It has the kinds of request and
// limit that its target has, none larger than the target's or than wanted, and no higher ratio between them.
func (p *Plan) sidecarResources(wanted corev1.ResourceRequirements, t *target) corev1.ResourceRequirements {
	if p.options.hasResources() {
		return p.options.Resources
	}
	// Pod-level resources are a budget that the containers share, and that their requests must not exceed.
	budget := decode[corev1.ResourceRequirements](p.pod.Spec.Resources)
	if len(budget.Requests)+len(budget.Limits) > 0 {
		return corev1.ResourceRequirements{}
	}
	own := t.spec.resources()
	fitted := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	for name, wantedLimit := range wanted.Limits {
		request, hasRequest := own.Requests[name]
		limit, hasLimit := own.Limits[name]
		if hasLimit {
			fitted.Limits[name] = smaller(limit, wantedLimit)
		}
		if !hasRequest {
			continue
		}
		fitted.Requests[name] = smaller(request, wanted.Requests[name])
		if hasLimit && !limit.IsZero() {
			share := request.AsApproximateFloat64() / limit.AsApproximateFloat64()
			fitted.Requests[name] = larger(fitted.Requests[name], scale(name, fitted.Limits[name], share))
		}
	}
	return fitted
}

// resources returns the container's requests and limits, without devices, huge pages and claims.
func (c *container) resources() corev1.ResourceRequirements {
	own := decode[corev1.ResourceRequirements](c.Resources)
	isSpecial := func(name corev1.ResourceName, _ resource.Quantity) bool {
		return name != corev1.ResourceCPU && name != corev1.ResourceMemory && name != corev1.ResourceEphemeralStorage
	}
	maps.DeleteFunc(own.Requests, isSpecial)
	maps.DeleteFunc(own.Limits, isSpecial)
	return corev1.ResourceRequirements{Requests: own.Requests, Limits: own.Limits}
}

// scale multiplies a quantity by a share of at most one, rounding up to a millicore or a byte.
func scale(name corev1.ResourceName, q resource.Quantity, share float64) resource.Quantity {
	if name == corev1.ResourceCPU {
		return *resource.NewMilliQuantity(int64(math.Ceil(float64(q.MilliValue())*share)), q.Format)
	}
	return *resource.NewQuantity(int64(math.Ceil(float64(q.Value())*share)), q.Format)
}

func smaller(a, b resource.Quantity) resource.Quantity {
	if a.Cmp(b) <= 0 {
		return a
	}
	return b
}

func larger(a, b resource.Quantity) resource.Quantity {
	if a.Cmp(b) >= 0 {
		return a
	}
	return b
}
