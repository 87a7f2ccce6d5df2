package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	resyncPeriod  = time.Minute
	minRetryDelay = 100 * time.Millisecond
	maxRetryDelay = 10 * time.Second
	// trustDelay lets every API server load a new CA before a certificate from that CA is served.
	trustDelay = 3 * time.Second
	// pruneAfter is how long nothing must change before unused CAs are removed from caBundle.
	pruneAfter = time.Hour
)

var errNoCertificate = errors.New("no certificate yet; run inlay status to see why")

// reconciler serves the certificate in a Secret, and has the API server trust it. Every replica runs one:
// a replica without a certificate is not ready, so it could not wait for a leader.
type reconciler struct {
	installation
	config  *rest.Config
	log     logr.Logger
	options Options

	serving atomic.Pointer[keyPair]
	// paths are those of the validating webhooks.
	paths   atomic.Pointer[[]string]
	changed chan struct{}

	// These belong to the goroutine in Start.
	active     activeMode
	requested  bool
	lastChange time.Time
}

func newReconciler(config *rest.Config, log logr.Logger, options Options, namespace string) (*reconciler, error) {
	c, err := newClient(config)
	if err != nil {
		return nil, err
	}
	return &reconciler{
		installation: installation{client: c, namespace: namespace},
		config:       config, log: log, options: options,
		changed: make(chan struct{}, 1),
	}, nil
}

func (*reconciler) NeedLeaderElection() bool { return false }

func (r *reconciler) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if pair := r.serving.Load(); pair != nil {
		return &pair.cert, nil
	}
	return nil, errNoCertificate
}

func (r *reconciler) ready(*http.Request) error {
	if r.paths.Load() == nil {
		return errors.New("the webhook configuration has not been read yet")
	}
	_, err := r.GetCertificate(nil)
	return err
}

func (r *reconciler) Start(ctx context.Context) error {
	r.retry(ctx, func() (err error) {
		r.active, err = r.resolveMode(ctx, r.options)
		return err
	})
	if ctx.Err() != nil {
		return nil
	}
	r.log.Info("Certificate mode", "mode", r.active.mode, "secret", r.active.secret)

	watches, err := r.watch(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error { return watches.Start(ctx) })
	r.lastChange = time.Now()
	for ctx.Err() == nil {
		r.retry(ctx, func() error {
			prune := time.Since(r.lastChange) > pruneAfter
			// A fault of the issuer must not keep a certificate that is still good from being served.
			return errors.Join(r.syncPaths(ctx), r.issue(ctx), r.load(ctx, prune))
		})
		r.wait(ctx, resyncPeriod)
	}
	return group.Wait()
}

// watch returns a cache of just the Secret and the webhook configurations, which signals r.changed.
func (r *reconciler) watch(ctx context.Context) (cache.Cache, error) {
	named := func(name string) fields.Selector { return fields.OneTermEqualSelector("metadata.name", name) }
	objects := map[client.Object]cache.ByObject{
		&corev1.Secret{}: {Namespaces: map[string]cache.Config{r.namespace: {}}, Field: named(r.active.secret)},
	}
	for _, configuration := range webhookConfigurations() {
		objects[configuration] = cache.ByObject{Field: named(installName)}
	}
	options := cache.Options{Scheme: r.client.Scheme(), Mapper: r.client.RESTMapper(), ByObject: objects}
	watches, err := cache.New(r.config, options)
	if err != nil {
		return nil, err
	}
	signal := func(any) {
		select {
		case r.changed <- struct{}{}:
		default:
		}
	}
	handler := toolscache.ResourceEventHandlerFuncs{
		AddFunc:    signal,
		UpdateFunc: func(_, obj any) { signal(obj) },
		DeleteFunc: signal,
	}
	for obj := range objects {
		informer, err := watches.GetInformer(ctx, obj)
		if err != nil {
			return nil, err
		}
		if _, err := informer.AddEventHandler(handler); err != nil {
			return nil, err
		}
	}
	return watches, nil
}

// wait returns after d, or sooner if something changes.
func (r *reconciler) wait(ctx context.Context, d time.Duration) {
	select {
	case <-r.changed:
		r.lastChange = time.Now()
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (r *reconciler) retry(ctx context.Context, try func() error) {
	var logged string
	for delay := minRetryDelay; ; delay = min(2*delay, maxRetryDelay) {
		err := try()
		if err == nil || ctx.Err() != nil {
			return
		}
		lostRace := apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
		if !lostRace && err.Error() != logged {
			logged = err.Error()
			r.log.Info("Waiting for the certificate", "reason", logged)
		}
		r.wait(ctx, delay)
	}
}

// issue restores the mode's ConfigMap if it was deleted, and issues or requests the certificate.
func (r *reconciler) issue(ctx context.Context) error {
	var configMap corev1.ConfigMap
	err := r.createOrUpdate(ctx, modeConfigMap, &configMap, func() error {
		if len(configMap.Data) == 0 {
			r.active.writeTo(&configMap)
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case r.active.mode == SelfManaged:
		return r.issueSelfManaged(ctx)
	case r.active.mode == CertManager:
		err = r.requestFromCertManager(ctx, r.options, !r.requested)
		r.requested = r.requested || err == nil
	}
	return err
}

// load serves what the Secret holds, once the API server trusts it. A Secret that is gone or
// damaged leaves the last good certificate in service, and trusted.
func (r *reconciler) load(ctx context.Context, prune bool) error {
	old := r.serving.Load()
	pair, err := r.readKeyPair(ctx, r.active.secret)
	if err != nil {
		if old != nil {
			err = errors.Join(err, r.injectCABundle(ctx, old.roots, false))
		}
		return err
	}
	same := old != nil && old.chain[0].Equal(pair.chain[0])
	if err := r.injectCABundle(ctx, pair.roots, prune && same); err != nil {
		return fmt.Errorf("writing caBundle: %w", err)
	}
	if old != nil && pair.verify(old.roots, r.dnsName()) != nil {
		select {
		case <-ctx.Done():
		case <-time.After(trustDelay):
		}
	}
	r.serving.Store(pair)
	if !same {
		r.log.Info("Serving a certificate", "issuer", pair.chain[0].Issuer.String(), "expires", pair.chain[0].NotAfter)
	}
	return nil
}
