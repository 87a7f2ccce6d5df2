package guard

import (
	"context"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"

	"github.com/inlay-k8s/inlay/internal/panics"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/text"
)

const (
	scanWorkers = 2
	// The queued Promises may hold maxQueuedBytes together. Each counts for at least minScanBytes.
	maxQueuedBytes = 8 << 20
	minScanBytes   = 64 << 10
	scanTimeout    = 10 * time.Minute
	// An unavailable registry is tried scanAttempts times. The delay starts at firstScanRetry, and doubles.
	scanAttempts   = 7
	firstScanRetry = 2 * time.Second
	// maxNote is the API server's limit on the text of an event.
	maxNote = 1024
)

// EventRecorder is the part of client-go's event recorder that the guard uses.
type EventRecorder interface {
	Eventf(regarding, related runtime.Object, eventType, reason, action, note string, args ...any)
}

// scanResult is how a scan ended: its label in the metric, and its event's type and reason.
type scanResult struct{ label, eventType, reason string }

var (
	scanClean   = scanResult{"clean", corev1.EventTypeNormal, "ImagesScanned"}
	scanWarning = scanResult{"warning", corev1.EventTypeWarning, "MayReadStaticDependencies"}
	scanReader  = scanResult{"reader", corev1.EventTypeWarning, "ReadsStaticDependencies"}
	scanFailed  = scanResult{"failed", corev1.EventTypeWarning, "ImageScanFailed"}
	scanDropped = scanResult{"dropped", corev1.EventTypeWarning, "ImageScanFailed"}
)

// scanQueue finishes the checks that a review had no time for.
type scanQueue struct {
	checker promise.Checker
	events  EventRecorder
	keys    workqueue.TypedRateLimitingInterface[scanKey]

	mu     sync.Mutex
	queued map[scanKey]*queuedScan
}

type queuedScan struct {
	promise *promise.Promise
	size    int
}

// scanKey has isStored so that the scan of a dry run does not replace that of the stored Promise.
type scanKey struct {
	name     string
	isStored bool
}

func newScanQueue(checker *promise.Checker, events EventRecorder) *scanQueue {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[scanKey](firstScanRetry, scanTimeout)
	q := &scanQueue{
		checker: *checker,
		events:  events,
		keys:    workqueue.NewTypedRateLimitingQueue(backoff),
		queued:  map[scanKey]*queuedScan{},
	}
	// A scan rejects nothing. Its verdicts only choose the event, and Enforce gives readers a verdict of their own.
	q.checker.Mode = promise.Enforce
	// An alert on an increase needs the series to start at zero.
	for _, result := range []scanResult{scanClean, scanWarning, scanReader, scanFailed, scanDropped} {
		scansTotal.WithLabelValues(result.label)
	}
	return q
}

// add queues a scan, in place of one of an earlier version, and reports false if the queue is full.
func (q *scanQueue) add(p *promise.Promise, isStored bool) bool {
	key := scanKey{p.Metadata.Name, isStored}
	next := &queuedScan{p.Compact(), max(p.Size(), minScanBytes)}
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.queued, key)
	total := next.size
	for _, other := range q.queued {
		total += other.size
	}
	if total > maxQueuedBytes {
		if isStored {
			q.emit(p, scanDropped, "too many scans are waiting; run `inlay promise audit`")
		}
		return false
	}
	q.queued[key] = next
	q.keys.Forget(key)
	q.keys.Add(key)
	return true
}

// forget drops the scan of an earlier version of a Promise.
func (q *scanQueue) forget(p *promise.Promise) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.queued, scanKey{p.Metadata.Name, true})
}

// run scans until ctx ends.
func (q *scanQueue) run(ctx context.Context) {
	var workers sync.WaitGroup
	for range scanWorkers {
		workers.Go(func() { q.work(ctx) })
	}
	<-ctx.Done()
	q.keys.ShutDown()
	workers.Wait()
}

func (q *scanQueue) work(ctx context.Context) {
	for {
		key, closed := q.keys.Get()
		if closed {
			return
		}
		q.scan(ctx, key)
		q.keys.Done(key)
	}
}

func (q *scanQueue) scan(ctx context.Context, key scanKey) {
	q.mu.Lock()
	scan := q.queued[key]
	q.mu.Unlock()
	if scan == nil {
		q.keys.Forget(key)
		return
	}
	limited, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	var report *promise.Report
	err := panics.AsError(func() error {
		report = q.checker.Check(limited, scan.promise)
		return nil
	})()
	if err != nil {
		report = promise.NewReport("Promise", key.name)
		failure := promise.Finding{Verdict: promise.Reject, Rule: promise.InternalError, Message: err.Error()}
		report.Add(q.checker.Mode, failure)
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	if ctx.Err() != nil || q.queued[key] != scan {
		return
	}
	mayRetry := limited.Err() == nil && q.keys.NumRequeues(key) < scanAttempts-1
	if mayRetry && report.Pending() && report.Verdict != promise.Reject {
		q.keys.AddRateLimited(key)
		return
	}
	q.keys.Forget(key)
	delete(q.queued, key)
	if key.isStored {
		result, note := summarise(report)
		q.emit(scan.promise, result, note)
	}
}

// summarise returns the result of a scan, and the text of its event.
func summarise(report *promise.Report) (scanResult, string) {
	var readers, failures, warnings []string
	for _, f := range report.Findings {
		switch {
		case f.Rule == promise.ImageNotFetched, f.Rule == promise.InternalError:
			failures = append(failures, f.String())
		case f.Verdict == promise.Reject:
			readers = append(readers, f.String())
		default:
			warnings = append(warnings, f.String())
		}
	}
	switch {
	case len(readers) > 0:
		return scanReader, strings.Join(readers, "; ") + ". " + report.Remedy
	case len(failures) > 0:
		return scanFailed, strings.Join(failures, "; ")
	case len(warnings) > 0:
		return scanWarning, strings.Join(warnings, "; ")
	}
	return scanClean, "no pipeline reads the static dependencies"
}

func (q *scanQueue) emit(p *promise.Promise, result scanResult, note string) {
	scansTotal.WithLabelValues(result.label).Inc()
	regarding := &corev1.ObjectReference{
		APIVersion: promise.Kratix.String(), Kind: "Promise", Name: p.Metadata.Name, UID: p.Metadata.UID,
	}
	q.events.Eventf(regarding, nil, result.eventType, result.reason, "ScanImages", "%s", text.Clip(note, maxNote))
}
