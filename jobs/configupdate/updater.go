package configupdate

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

// SettingsAnnotation on a ZuulTenantConfig ties it to the Job that the chart made for the same values.
// Helm writes a Job before a custom resource, so that Job could otherwise read the old spec, or none.
const SettingsAnnotation = "inlay.dev/settings"

// component names the Job as a field manager and as the source of events.
const component = "config-update"

// Updater acts on one ZuulTenantConfig.
type Updater struct {
	Namespace, Name string
	Containers      Containers

	log     *logger
	kube    kubernetes.Interface
	configs client.Client
}

// New returns the Updater for a ZuulTenantConfig.
func New(config *rest.Config, namespace, name string, out Reporter) (*Updater, error) {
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
	if err != nil {
		return nil, err
	}
	return &Updater{
		Namespace: namespace, Name: name, Containers: kubelet{config, kube},
		log: newLogger(out), kube: kube, configs: configs,
	}, nil
}

// Run does one run. Every failure is an outcome.
func (u *Updater) Run(ctx context.Context, options Options) Result {
	result := Result{DryRun: options.DryRun}
	config, err := u.awaitConfig(ctx, options)
	switch {
	case err != nil:
	case options.DryRun:
		err = u.newRun(config, options, nil, &result).execute(ctx)
	default:
		err = u.runUnderLease(ctx, config, options, &result)
	}
	if err != nil {
		result.setError(ctx, err)
	}
	result.interrupted = ctx.Err() != nil
	return result
}

// runUnderLease fills in result and writes it to the status. It fails only if it does not get the Lease.
func (u *Updater) runUnderLease(
	ctx context.Context, config *v1alpha1.ZuulTenantConfig, options Options, result *Result,
) error {
	lease, ctx, err := acquireLease(ctx, u.kube.CoordinationV1(), config, options.LeaseDuration, u.log)
	if err != nil {
		return fmt.Errorf("taking the Lease: %w", err)
	}
	defer lease.release()

	latest, err := u.readConfig(ctx) // it may have changed during the wait
	r := u.newRun(cmp.Or(latest, config), options, lease, result)
	if err == nil {
		err = r.execute(ctx)
	}
	if err != nil {
		result.setError(ctx, err)
	}
	// Once the Lease is lost, the status is the next run's to write.
	if lease.check() == nil {
		r.status.writeResult(ctx, *result, r.records.current.Applied)
	}
	return nil
}

// newRun wires up the parts of a run. A dry run has no lease.
func (u *Updater) newRun(config *v1alpha1.ZuulTenantConfig, options Options, lease *lease, result *Result) *run {
	spec := config.Spec.WithDefaults()
	pods := u.kube.CoreV1().Pods(u.Namespace)
	secrets := u.kube.CoreV1().Secrets(u.Namespace)
	records := &recordStore{
		secrets: secrets, namespace: u.Namespace, name: agentapi.RecordName(u.Name), owner: ownerReference(config),
		lease: lease, log: u.log,
	}
	agents := &agentClient{containers: u.Containers, path: spec.Path, socket: spec.Socket, lease: lease, log: u.log}
	adopter := &adopter{
		pods: pods, config: config, image: options.AgentImage, defaultImage: u.jobImage,
		added: map[types.UID]string{}, lease: lease, log: u.log,
	}
	schedulers := &schedulerSet{
		pods: pods, spec: spec, options: options, adopter: adopter, skipped: map[types.UID]bool{}, log: u.log,
	}
	events := u.kube.CoreV1().Events(u.Namespace)
	return &run{
		spec: spec, options: options, result: result, log: u.log,
		secrets: secrets, records: records, agents: agents, schedulers: schedulers,
		status: &statusWriter{configs: u.configs, events: events, config: config, log: u.log},
	}
}

// awaitConfig reads the ZuulTenantConfig, once it has the settings that options.AwaitSettings asks for.
func (u *Updater) awaitConfig(ctx context.Context, options Options) (*v1alpha1.ZuulTenantConfig, error) {
	if options.AwaitSettings == "" {
		return u.readConfig(ctx)
	}
	deadline := time.Now().Add(options.PodTimeout)
	for {
		config, err := u.readConfig(ctx)
		if err == nil && config.Annotations[SettingsAnnotation] == options.AwaitSettings {
			return config, nil
		}
		if time.Now().After(deadline) {
			timeout := fmt.Errorf("ZuulTenantConfig %s did not get this Job's settings in %s", u.Name,
				options.PodTimeout)
			return nil, cmp.Or(err, timeout)
		}
		u.log.infoOncef("waiting for ZuulTenantConfig %s to get this Job's settings", u.Name)
		if err := sleep(ctx, pollInterval); err != nil {
			return nil, err
		}
	}
}

// readConfig returns the config if it can be read, even along with an error for its being invalid.
func (u *Updater) readConfig(ctx context.Context) (*v1alpha1.ZuulTenantConfig, error) {
	config := &v1alpha1.ZuulTenantConfig{}
	if err := u.configs.Get(ctx, client.ObjectKey{Namespace: u.Namespace, Name: u.Name}, config); err != nil {
		return nil, fmt.Errorf("reading ZuulTenantConfig %s/%s: %w", u.Namespace, u.Name, err)
	}
	return config, sidecar.Validate(config).ToAggregate()
}

// ownerReference has an object deleted along with the ZuulTenantConfig.
func ownerReference(config *v1alpha1.ZuulTenantConfig) *metav1ac.OwnerReferenceApplyConfiguration {
	return metav1ac.OwnerReference().WithAPIVersion(v1alpha1.GroupVersion.String()).
		WithKind(v1alpha1.ZuulTenantConfigKind).WithName(config.Name).WithUID(config.UID)
}
