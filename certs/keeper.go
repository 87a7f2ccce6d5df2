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
	resyncPeriod = time.Minute
	firstRetry   = 100 * time.Millisecond
	slowestRetry = 10 * time.Second
	// trustDelay is the time that every API server gets to see a new root before it meets a leaf of it.
	trustDelay = 3 * time.Second
	// pruneAfter is how long all must be quiet before roots that we do not use stop being trusted.
	pruneAfter = time.Hour
)

var errNoCertificate = errors.New("no certificate yet; run inlay status to see why")

// keeper serves the certificate in a Secret, and has the API server trust it. Every replica runs one:
// a replica without a certificate is not ready, so it could not wait for a leader.
type keeper struct {
	installation
	config  *rest.Config
	log     logr.Logger
	options Options

	serving atomic.Pointer[identity]
	changed chan struct{}

	// These belong to the goroutine in Start.
	chosen     choice
	requested  bool
	lastChange time.Time
}

func newKeeper(config *rest.Config, log logr.Logger, options Options, namespace string) (*keeper, error) {
	c, err := newClient(config)
	if err != nil {
		return nil, err
	}
	return &keeper{
		installation: installation{client: c, namespace: namespace},
		config:       config, log: log, options: options,
		changed: make(chan struct{}, 1),
	}, nil
}

func (*keeper) NeedLeaderElection() bool { return false }

func (k *keeper) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if id := k.serving.Load(); id != nil {
		return &id.cert, nil
	}
	return nil, errNoCertificate
}

func (k *keeper) ready(*http.Request) error {
	_, err := k.GetCertificate(nil)
	return err
}

func (k *keeper) Start(ctx context.Context) error {
	k.retry(ctx, func() (err error) {
		k.chosen, err = k.choose(ctx, k.options)
		return err
	})
	if ctx.Err() != nil {
		return nil
	}
	k.log.Info("Certificate mode", "mode", k.chosen.mode, "secret", k.chosen.secret)

	watches, err := k.watch(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error { return watches.Start(ctx) })
	for k.lastChange = time.Now(); ctx.Err() == nil; k.wait(ctx, resyncPeriod) {
		k.retry(ctx, func() error {
			// A fault of the issuer must not keep a certificate that is still good from being served.
			return errors.Join(k.issue(ctx), k.load(ctx, time.Since(k.lastChange) > pruneAfter))
		})
	}
	return group.Wait()
}

// watch returns a cache of just the Secret and the webhook configurations, which signals k.changed.
func (k *keeper) watch(ctx context.Context) (cache.Cache, error) {
	named := func(name string) fields.Selector { return fields.OneTermEqualSelector("metadata.name", name) }
	objects := map[client.Object]cache.ByObject{
		&corev1.Secret{}: {Namespaces: map[string]cache.Config{k.namespace: {}}, Field: named(k.chosen.secret)},
	}
	for _, configuration := range webhookConfigurations() {
		objects[configuration] = cache.ByObject{Field: named(installName)}
	}
	watches, err := cache.New(k.config, cache.Options{Scheme: k.client.Scheme(), Mapper: k.client.RESTMapper(), ByObject: objects})
	if err != nil {
		return nil, err
	}
	signal := func(any) {
		select {
		case k.changed <- struct{}{}:
		default:
		}
	}
	handler := toolscache.ResourceEventHandlerFuncs{AddFunc: signal, DeleteFunc: signal, UpdateFunc: func(_, obj any) { signal(obj) }}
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
func (k *keeper) wait(ctx context.Context, d time.Duration) {
	select {
	case <-k.changed:
		k.lastChange = time.Now()
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (k *keeper) retry(ctx context.Context, try func() error) {
	var logged string
	for delay := firstRetry; ; delay = min(2*delay, slowestRetry) {
		err := try()
		if err == nil || ctx.Err() != nil {
			return
		}
		lostRace := apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
		if !lostRace && err.Error() != logged {
			logged = err.Error()
			k.log.Info("Waiting for the certificate", "reason", logged)
		}
		k.wait(ctx, delay)
	}
}

// issue sees to it that the chosen Secret is, or will be, filled.
func (k *keeper) issue(ctx context.Context) error {
	var record corev1.ConfigMap
	err := k.put(ctx, recordName, &record, func() error {
		if len(record.Data) == 0 {
			k.chosen.writeTo(&record)
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case k.chosen.mode == SelfManaged:
		return k.issueOwn(ctx)
	case k.chosen.mode == CertManager:
		err = k.requestFromCertManager(ctx, k.options, !k.requested)
		k.requested = k.requested || err == nil
	}
	return err
}

// load serves what the Secret holds, once the API server trusts it. A Secret that is gone or
// damaged leaves the last good certificate in service, and trusted.
func (k *keeper) load(ctx context.Context, prune bool) error {
	old := k.serving.Load()
	id, err := k.readIdentity(ctx, k.chosen.secret)
	if err != nil {
		if old != nil {
			err = errors.Join(err, k.publish(ctx, old.roots, false))
		}
		return err
	}
	same := old != nil && old.chain[0].Equal(id.chain[0])
	if err := k.publish(ctx, id.roots, prune && same); err != nil {
		return fmt.Errorf("writing caBundle: %w", err)
	}
	if old != nil && id.verify(old.roots, k.dnsName()) != nil {
		select {
		case <-ctx.Done():
		case <-time.After(trustDelay):
		}
	}
	k.serving.Store(id)
	if !same {
		k.log.Info("Serving a certificate", "issuer", id.chain[0].Issuer.String(), "expires", id.chain[0].NotAfter)
	}
	return nil
}

func (in installation) readIdentity(ctx context.Context, name string) (*identity, error) {
	var secret corev1.Secret
	if err := in.get(ctx, name, &secret); err != nil {
		return nil, err
	}
	id, err := identityIn(&secret, in.dnsName())
	if err != nil {
		return nil, fmt.Errorf("the Secret %s/%s cannot be served: %w", in.namespace, name, err)
	}
	return id, nil
}
