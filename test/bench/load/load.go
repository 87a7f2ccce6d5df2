package load

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
)

// Target is a webhook, and the pod to ask it about.
type Target struct {
	url     *url.URL
	tls     *tls.Config
	check   func(admitted *corev1.Pod) error
	reviews *reviews
}

// NewTarget prepares to send reviews of pod to an http or https URL. Check validates the pod as a reply leaves it.
func NewTarget(address string, config *tls.Config, pod *corev1.Pod, check func(*corev1.Pod) error) (*Target, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an http or https URL", address)
	}
	query := u.Query()
	query.Set("timeout", timeout.String())
	u.RawQuery = query.Encode()

	r, err := newReviews(pod)
	return &Target{u, config, check, r}, err
}

// ReviewSize is the length of each review, in bytes.
func (t *Target) ReviewSize() int { return len(t.reviews.body) }

// Result is what a run saw.
type Result struct {
	// Latencies has one entry for each review, shortest first.
	Latencies []time.Duration
	Elapsed   time.Duration
}

// Rate is the number of reviews a second.
func (r *Result) Rate() float64 { return float64(len(r.Latencies)) / r.Elapsed.Seconds() }

// Percentile is the latency that p in a hundred reviews stayed within.
func (r *Result) Percentile(p int) time.Duration { return r.Latencies[(len(r.Latencies)-1)*p/100] }

// Clients are connections to a target, each of which sends its next review when the last is answered.
type Clients []*client

// Connect opens n connections and sends a review on each, so that a run pays for no handshake.
func (t *Target) Connect(ctx context.Context, n int) (Clients, error) {
	var clients Clients
	for range n {
		c := &client{Target: t, reviews: t.reviews.clone(), patches: map[string]bool{}}
		clients = append(clients, c)
		if _, err := c.send(ctx); err != nil {
			return nil, errors.Join(err, clients.Close())
		}
	}
	return clients, nil
}

// Run sends reviews for the given time. The first wrong reply ends it.
func (cs Clients) Run(ctx context.Context, length time.Duration) (*Result, error) {
	group, ctx := errgroup.WithContext(ctx)
	latencies := make([][]time.Duration, len(cs))
	start := time.Now()
	for i, c := range cs {
		group.Go(func() error {
			for ctx.Err() == nil {
				took, err := c.send(ctx)
				latencies[i] = append(latencies[i], took)
				if err != nil || time.Since(start) >= length {
					return err
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result := &Result{Elapsed: time.Since(start), Latencies: slices.Concat(latencies...)}
	slices.Sort(result.Latencies)
	return result, nil
}

// Close closes the connections.
func (cs Clients) Close() error {
	var errs []error
	for _, c := range cs {
		errs = append(errs, c.close())
	}
	return errors.Join(errs...)
}
