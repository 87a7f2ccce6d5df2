// Package configupdate is the config-update Job. A run makes the tenant file, delivers it to every
// scheduler, has one of them reconfigure, and then proves that Zuul loaded it or rolls back.
//
// A run may be killed at any point. The record says "pending" from before its first write
// until Zuul is seen to load a file, and a run that finds it so trusts nothing and reconfigures in full.
package configupdate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/internal/zuul/zuulweb"
)

// SettingsAnnotation on a ZuulTenantConfig ties it to the Job that the chart made for the same values.
// Helm writes a Job before a custom resource, so that Job could otherwise read the old spec, or none.
const SettingsAnnotation = "inlay.dev/settings"

// Updater acts on one ZuulTenantConfig.
type Updater struct {
	Namespace, Name string
	Log             Reporter
	Containers      Containers

	kube    kubernetes.Interface
	configs client.Client
}

// New returns the Updater for a ZuulTenantConfig.
func New(config *rest.Config, namespace, name string, log Reporter) (*Updater, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1 // a run makes one request at a time, and a limit could only delay the Lease's renewal
	kube, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	configs, err := client.New(config, client.Options{Scheme: scheme})
	return &Updater{
		Namespace: namespace, Name: name, Log: log,
		Containers: kubelet{config, kube}, kube: kube, configs: configs,
	}, err
}

// Options are the settings of one run.
type Options struct {
	// Ref replaces spec.git.ref.
	Ref string
	// DryRun stops after showing the changes, and writes nothing to the cluster.
	DryRun bool
	// AllowOlder applies a commit that is older than the applied one.
	AllowOlder bool
	// AllowRemovals accepts the loss of a tenant, or of many of its projects.
	AllowRemovals bool
	// Full reconfigures in full, even if the file is unchanged.
	Full bool
	// AwaitSettings makes the run wait for a ZuulTenantConfig whose SettingsAnnotation has this value.
	AwaitSettings string
	// AgentImage is for adopting a scheduler. Without a name, it is the CronJob's.
	AgentImage sidecar.Image
	// ShowChanges, if set, is called before anything is written.
	ShowChanges func(*tenants.Changes)

	// LeaseDuration is how long a run that died keeps the next one waiting.
	LeaseDuration time.Duration
	// PodTimeout bounds each wait for scheduler pods to start.
	PodTimeout time.Duration
	// StartTimeout bounds the wait for any sign that a reconfiguration began.
	StartTimeout time.Duration
	// ConfirmTimeout bounds the wait for its end.
	ConfirmTimeout time.Duration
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
		ProgressInterval: 15 * time.Second,
	}
}

// Result is how a run ended. For a dry run, Applied means that the file would be delivered.
type Result struct {
	Outcome v1alpha1.Outcome `json:"outcome"`
	Message string           `json:"message"`
	DryRun  bool             `json:"dryRun,omitzero"`
	Commit  string           `json:"commit,omitempty"`
	Digest  string           `json:"digest,omitempty"`
	Changes *tenants.Changes `json:"changes,omitzero"`
}

// ExitCode is the code with which the Job ends.
func (r Result) ExitCode() int {
	switch r.Outcome {
	case v1alpha1.OutcomeApplied, v1alpha1.OutcomeUnchanged, v1alpha1.OutcomeSuperseded:
		return 0
	case v1alpha1.OutcomeRolledBack:
		return 3
	case v1alpha1.OutcomeUnconfirmed:
		return 4
	default:
		return 1
	}
}

// run is the state of one run.
type run struct {
	*Updater
	Options
	notices

	config *v1alpha1.ZuulTenantConfig
	spec   v1alpha1.ZuulTenantConfigSpec
	web    *zuulweb.Client
	lease  *lease
	secret *corev1.Secret
	record agentapi.Record
	result Result

	// sent is true once a command may have reached Zuul.
	sent bool
	// stuck holds the pods that this run has given up waiting for.
	stuck map[types.UID]bool
	// adopted holds the agents that this run has added.
	adopted map[types.UID]string
}

// Run does one run. Every failure is an outcome.
func (u *Updater) Run(ctx context.Context, options Options) Result {
	r := &run{
		Updater: u, Options: options, result: Result{DryRun: options.DryRun},
		notices: notices{u.Log, map[string]bool{}}, stuck: map[types.UID]bool{}, adopted: map[types.UID]string{},
	}
	if err := r.awaitConfig(ctx); err != nil {
		return r.end(ctx, "", err)
	}
	if r.DryRun {
		message, err := r.update(ctx)
		return r.end(ctx, message, err)
	}

	held, release, err := r.takeLease(ctx)
	if err != nil {
		return r.end(ctx, "", err)
	}
	defer release()
	message, err := "", r.readConfig(held) // it may have changed during the wait
	if err == nil {
		message, err = r.update(held)
	}
	r.end(held, message, err)
	r.reportEnd(held)
	return r.result
}

func (r *run) awaitConfig(ctx context.Context) error {
	for deadline := time.Now().Add(r.PodTimeout); ; {
		err := r.readConfig(ctx)
		if r.AwaitSettings == "" || err == nil && r.config.Annotations[SettingsAnnotation] == r.AwaitSettings {
			return err
		}
		if time.Now().After(deadline) {
			return cmp.Or(err, fmt.Errorf("ZuulTenantConfig %s did not get this Job's settings in %s", r.Name, r.PodTimeout))
		}
		r.printOnce("waiting for ZuulTenantConfig %s to get this Job's settings", r.Name)
		if err := pause(ctx, pollInterval); err != nil {
			return err
		}
	}
}

func (r *run) readConfig(ctx context.Context) error {
	config := &v1alpha1.ZuulTenantConfig{}
	if err := r.configs.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: r.Name}, config); err != nil {
		return fmt.Errorf("reading ZuulTenantConfig %s/%s: %w", r.Namespace, r.Name, err)
	}
	r.config, r.spec = config, config.Spec.WithDefaults()
	return sidecar.Validate(config).ToAggregate()
}

// end fills in the result. An error that came with no outcome means Failed,
// or Unconfirmed if Zuul may have acted.
func (r *run) end(ctx context.Context, message string, err error) Result {
	r.result.Message = message
	if err == nil {
		return r.result
	}
	if cause := context.Cause(ctx); cause != nil && !errors.Is(err, cause) {
		err = fmt.Errorf("%w: %w", cause, err)
	}
	r.result.Message = err.Error()
	switch {
	case r.result.Outcome != "":
	case r.sent && r.record.Pending != nil:
		r.result.Outcome = v1alpha1.OutcomeUnconfirmed
		r.result.Message += "; the next run reconfigures in full"
	default:
		r.result.Outcome = v1alpha1.OutcomeFailed
	}
	return r.result
}

// pollInterval is the time between two looks at pods that are expected to change soon.
const pollInterval = 250 * time.Millisecond

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

func short(commit string) string { return commit[:min(12, len(commit))] }
