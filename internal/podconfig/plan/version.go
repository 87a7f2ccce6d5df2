package plan

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// versionOf returns the hash that identifies a spec as a version. Pausing a rollout makes no new version.
func versionOf(spec v1alpha1.PodConfigSpec) string {
	spec.Rollout.Paused = false
	canonical := encodeAPI(&spec)
	_ = canonical.Format(lenient, jsontext.ReorderRawObjects(true)) // It was encoded just now.
	return digest(canonical)
}

func (c *Config) validateRollout() {
	rollout := c.Spec.Rollout
	if rollout.Timeout != nil && rollout.Timeout.Duration <= 0 {
		c.Findings.Refuse(c.Key, "rollout.timeout", "must be longer than 0s")
	}
	if rollout.MaxConcurrent != nil && !isPositiveAmount(*rollout.MaxConcurrent) {
		c.Findings.Refuse(c.Key, "rollout.maxConcurrent", "must be a number from 1, or a percentage from 1% to 100%")
	}
	if _, err := metav1.LabelSelectorAsSelector(rollout.First); err != nil {
		c.Findings.Refuse(c.Key, "rollout.first", err.Error())
	}
}

func isPositiveAmount(amount intstr.IntOrString) bool {
	if amount.Type == intstr.Int {
		return amount.IntVal > 0
	}
	digits, isPercentage := strings.CutSuffix(amount.StrVal, "%")
	percent, err := strconv.Atoi(digits)
	return isPercentage && err == nil && percent > 0 && percent <= 100
}

// Check returns the file's check command, from the highest layer that has one, or nil.
func (f *File) Check() []string {
	return f.Sets(func(spec *v1alpha1.File) bool { return len(spec.Check) > 0 }).spec.Check
}

// SourcesOf returns the digests of a file's base, and of the values that its layers read from the given objects.
func SourcesOf(f *File, values map[render.Ref]*Object) Sources {
	sources := Sources{Base: f.Base.fingerprint()}
	for _, l := range f.Layers {
		var fingerprints []byte
		for _, ref := range l.Refs {
			fingerprints = append(fingerprints, Base{Object: values[ref], Key: ref.Key}.fingerprint()...)
		}
		if len(fingerprints) > 0 {
			sources.Values = append(sources.Values, RecordedConfig{Key: l.Config, Digest: digest(fingerprints)})
		}
	}
	return sources
}
