package configupdate

import (
	"errors"
	"time"

	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

// Options are the settings of one run.
type Options struct {
	// Ref replaces spec.git.ref.
	Ref string
	// DryRun stops after showing the changes, and writes nothing to the cluster.
	DryRun bool
	// AllowOlder applies a commit that is older than the applied one.
	AllowOlder bool
	// AllowRemovals accepts the loss of a tenant, of its config-projects or of many of its projects.
	AllowRemovals bool
	// Full reconfigures in full, even if the file is unchanged.
	Full bool
	// AwaitSettings makes the run wait for a ZuulTenantConfig whose SettingsAnnotation has this value.
	AwaitSettings string
	// AgentImage is for adopting a scheduler. Without a name, it is the CronJob's.
	AgentImage plan.Image
	// ShowChanges, if set, is called before anything is written.
	ShowChanges func(*tenants.Changes)

	// LeaseDuration is how long a run that died keeps the next one waiting.
	LeaseDuration time.Duration
	// PodTimeout bounds each wait for scheduler pods to start.
	PodTimeout time.Duration
	// StartTimeout bounds the wait for any sign that a reconfiguration began, and that for zuul-web to catch up.
	StartTimeout time.Duration
	// ConfirmTimeout bounds the wait for the reconfiguration to end.
	ConfirmTimeout time.Duration
	// WebDelay is how much longer than the scheduler zuul-web may take to load a change that it gives no sign of.
	WebDelay time.Duration
	// ProgressInterval is the time between two lines about a long wait.
	ProgressInterval time.Duration
}

// DefaultOptions suit the largest known deployments.
func DefaultOptions() Options {
	return Options{
		LeaseDuration:    30 * time.Second,
		PodTimeout:       5 * time.Minute,
		StartTimeout:     5 * time.Minute,
		ConfirmTimeout:   45 * time.Minute,
		WebDelay:         5 * time.Second,
		ProgressInterval: 15 * time.Second,
	}
}

// Validate refuses durations that a run cannot work with. Its errors name the flags of config-update run.
func (o Options) Validate() error {
	if o.LeaseDuration < time.Second || o.LeaseDuration%time.Second != 0 {
		return errors.New("--lease-duration must be a whole number of seconds")
	}
	if o.ProgressInterval <= 0 {
		return errors.New("--progress-interval must be above zero")
	}
	return nil
}
