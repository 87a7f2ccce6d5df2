package rollout

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// Absent is the hash of the version in which a config does not exist.
const Absent = "none"

// Config is a config and its versions.
type Config struct {
	Key    podconfig.Key
	Policy Policy
	// Versions are oldest first. There is at least one.
	Versions []Version
	// Pending is what the last Decision said of this config. Losing it only repeats the quiet period and the trial.
	Pending Pending
}

// Version is one spec of a config.
type Version struct {
	Number  int64
	Hash    string
	Created time.Time
	// Outcome is nil until its rollout has ended.
	Outcome *v1alpha1.VersionOutcome
}

// Failed reports whether the version did harm, or its check failed.
func (v *Version) Failed() bool {
	return v.Outcome != nil && v.Outcome.Reason != v1alpha1.ReasonApplied
}

// Latest returns the version that was written last.
func (c *Config) Latest() *Version {
	return &c.Versions[len(c.Versions)-1]
}

// newest returns the hash of the newest version that has not failed.
func (c *Config) newest() string {
	for _, v := range slices.Backward(c.Versions) {
		if !c.find(v.Hash).Failed() {
			return v.Hash
		}
	}
	return Absent
}

// find returns the last version with a hash, or nil.
func (c *Config) find(hash string) *Version {
	for i := range slices.Backward(c.Versions) {
		if c.Versions[i].Hash == hash {
			return &c.Versions[i]
		}
	}
	return nil
}

// In returns the hash of the config's version among versions.
func (c *Config) In(versions v1alpha1.Versions) string {
	hash, found := versions[c.Key.ID()]
	if !found {
		return Absent
	}
	return hash
}

func (c *Config) set(versions v1alpha1.Versions, hash string) {
	if hash == Absent {
		delete(versions, c.Key.ID())
	} else {
		versions[c.Key.ID()] = hash
	}
}

// Policy is a config's onChange and rollout fields, with their defaults filled in.
type Policy struct {
	// Rolls is false under onChange: None.
	Rolls bool
	// Restarts is true under onChange: Restart, which changes no file in place.
	Restarts            bool
	HealthyFor, Timeout time.Duration
	MaxConcurrent       intstr.IntOrString
	RollBack            bool
	Paused              bool
}

// PolicyOf returns the policy of a spec.
func PolicyOf(spec *v1alpha1.PodConfigSpec) Policy {
	policy := Policy{
		Rolls:         spec.OnChange != v1alpha1.OnChangeNone,
		Restarts:      spec.OnChange == v1alpha1.OnChangeRestart,
		HealthyFor:    30 * time.Second,
		Timeout:       10 * time.Minute,
		MaxConcurrent: ptr.Deref(spec.Rollout.MaxConcurrent, intstr.FromString("25%")),
		RollBack:      spec.Rollout.OnFailure != v1alpha1.OnFailureHalt,
		Paused:        spec.Rollout.Paused,
	}
	if spec.Rollout.HealthyFor != nil {
		policy.HealthyFor = spec.Rollout.HealthyFor.Duration
	}
	if spec.Rollout.Timeout != nil {
		policy.Timeout = spec.Rollout.Timeout.Duration
	}
	return policy
}

// waits are the times that apply to one workload.
type waits struct{ healthyFor, timeout time.Duration }

// longestWaits returns the most patient times of some configs, or the defaults if there are none.
func longestWaits(configs []*Config) waits {
	var w waits
	for _, c := range configs {
		w.healthyFor = max(w.healthyFor, c.Policy.HealthyFor)
		w.timeout = max(w.timeout, c.Policy.Timeout)
	}
	w.timeout = cmp.Or(w.timeout, PolicyOf(new(v1alpha1.PodConfigSpec)).Timeout)
	return w
}
