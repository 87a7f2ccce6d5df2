package webhook

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/text"
)

const (
	scanWorkers = 2
	// The Promises that wait for a scan may have maxWaiting bytes of workflows together, each counting for at least minWaiting.
	maxWaiting  = 8 << 20
	minWaiting  = 64 << 10
	scanTimeout = 10 * time.Minute
	// A registry that is away is tried scanAttempts times, after firstScanRetry and then twice as long each time.
	scanAttempts   = 7
	firstScanRetry = 2 * time.Second
	// maxNote is the most that an event may say.
	maxNote = 1024
)

var (
	promiseFindings = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "inlay_promise_findings_total",
		Help: "Findings in reviews of Promises, by rule and verdict.",
	}, []string{"rule", "verdict"})

	promiseScansDone = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "inlay_promise_background_scans_total",
		Help: "Scans of admitted Promises that were finished in the background, by result: clean, warning, reader, failed or dropped.",
	}, []string{"result"})

	promiseLayerBytes = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
		Name: "inlay_promise_layer_bytes_total",
		Help: "Size of the image layers that were not in the cache, and were asked of registries.",
	})
)

func countLayer(size int64) { promiseLayerBytes.Add(float64(size)) }

func countFindings(report *promise.Report) {
	for _, f := range report.Findings {
		promiseFindings.WithLabelValues(string(f.Rule), string(f.Verdict)).Inc()
	}
}

type eventRecorder interface {
	Eventf(regarding, related runtime.Object, eventType, reason, action, note string, args ...any)
}

// promiseScans finishes the checks that a review had no time for.
type promiseScans struct {
	checker promise.Checker
	events  eventRecorder
	queue   workqueue.TypedRateLimitingInterface[scanKey]

	mu      sync.Mutex
	waiting map[scanKey]*waitingScan
}

type waitingScan struct {
	*promise.Promise
	size int
}

// scanKey keeps a dry run from displacing the scan of the Promise that is stored.
type scanKey struct {
	name     string
	isStored bool
}

func newPromiseScans(checker *promise.Checker, events eventRecorder) *promiseScans {
	s := &promiseScans{
		checker: *checker,
		events:  events,
		queue:   workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[scanKey](firstScanRetry, scanTimeout)),
		waiting: map[scanKey]*waitingScan{},
	}
	// Nothing can be rejected any more, and Enforce tells a reader from a doubt.
	s.checker.Mode = promise.Enforce
	// An alert on an increase needs the series to start at zero.
	for _, result := range []string{"clean", "warning", "reader", "failed", "dropped"} {
		promiseScansDone.WithLabelValues(result)
	}
	return s
}

// add queues a scan, in place of one of an earlier version, and reports false if there is no room.
func (s *promiseScans) add(p *promise.Promise, isStored bool) bool {
	key := scanKey{p.Metadata.Name, isStored}
	workflows, _ := json.Marshal(p.Spec.Workflows) // They came from JSON.
	next := &waitingScan{p.Compact(), max(len(workflows), minWaiting)}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.waiting, key)
	total := next.size
	for _, other := range s.waiting {
		total += other.size
	}
	if total > maxWaiting {
		if isStored {
			s.report(p, "dropped", corev1.EventTypeWarning, "ImageScanFailed", "too many scans are waiting; run `inlay promise audit`")
		}
		return false
	}
	s.waiting[key] = next
	s.queue.Forget(key)
	s.queue.Add(key)
	return true
}

// forget drops the scan of an earlier version of a Promise.
func (s *promiseScans) forget(p *promise.Promise) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.waiting, scanKey{p.Metadata.Name, true})
}

// NeedLeaderElection is false because each replica finishes its own reviews.
func (*promiseScans) NeedLeaderElection() bool { return false }

// Start scans until ctx ends.
func (s *promiseScans) Start(ctx context.Context) error {
	var workers sync.WaitGroup
	for range scanWorkers {
		workers.Go(func() {
			for key, closed := s.queue.Get(); !closed; key, closed = s.queue.Get() {
				s.scan(ctx, key)
				s.queue.Done(key)
			}
		})
	}
	<-ctx.Done()
	s.queue.ShutDown()
	workers.Wait()
	return nil
}

func (s *promiseScans) scan(ctx context.Context, key scanKey) {
	s.mu.Lock()
	p := s.waiting[key]
	s.mu.Unlock()
	if p == nil {
		s.queue.Forget(key)
		return
	}
	limited, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	report := s.checker.Check(limited, p.Promise)

	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case ctx.Err() != nil, s.waiting[key] != p:
		return
	case report.Pending() && report.Verdict != promise.Reject && limited.Err() == nil && s.queue.NumRequeues(key) < scanAttempts-1:
		s.queue.AddRateLimited(key)
		return
	}
	s.queue.Forget(key)
	delete(s.waiting, key)
	if key.isStored {
		s.conclude(p.Promise, report)
	}
}

func (s *promiseScans) conclude(p *promise.Promise, report *promise.Report) {
	var readers, unfetched, doubts []string
	for _, f := range report.Findings {
		switch {
		case f.Verdict == promise.Reject:
			readers = append(readers, f.String())
		case f.Rule == promise.ImageNotFetched:
			unfetched = append(unfetched, f.String())
		default:
			doubts = append(doubts, f.String())
		}
	}
	switch {
	case len(readers) > 0:
		s.report(p, "reader", corev1.EventTypeWarning, "ReadsStaticDependencies", strings.Join(readers, "; ")+". "+report.Remedy)
	case len(unfetched) > 0:
		s.report(p, "failed", corev1.EventTypeWarning, "ImageScanFailed", strings.Join(unfetched, "; "))
	case len(doubts) > 0:
		s.report(p, "warning", corev1.EventTypeWarning, "MayReadStaticDependencies", strings.Join(doubts, "; "))
	default:
		s.report(p, "clean", corev1.EventTypeNormal, "ImagesScanned", "no pipeline reads the static dependencies")
	}
}

func (s *promiseScans) report(p *promise.Promise, result, eventType, reason, note string) {
	promiseScansDone.WithLabelValues(result).Inc()
	regarding := &corev1.ObjectReference{APIVersion: promise.Kratix.String(), Kind: "Promise", Name: p.Metadata.Name, UID: p.Metadata.UID}
	s.events.Eventf(regarding, nil, eventType, reason, "ScanImages", "%s", text.Clip(note, maxNote))
}
