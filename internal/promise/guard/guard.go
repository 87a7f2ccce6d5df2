package guard

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/internal/promise"
)

// maxChecks bounds the reviews that hold images and analyse them at once.
const maxChecks = 4

// Guard reviews writes of Promises. It is safe for concurrent use.
type Guard struct {
	checker *promise.Checker
	scans   *scanQueue
	slots   chan struct{}
}

// New returns a Guard. Its background scans wait until it is started.
func New(checker *promise.Checker, events EventRecorder) *Guard {
	return &Guard{checker: checker, scans: newScanQueue(checker, events), slots: make(chan struct{}, maxChecks)}
}

// Start runs background scans until ctx ends.
func (g *Guard) Start(ctx context.Context) error {
	g.scans.run(ctx)
	return nil
}

// NeedLeaderElection is false because each replica finishes its own reviews.
func (*Guard) NeedLeaderElection() bool { return false }

// Object is a Promise in an admission request, or the reason why it does not decode. The zero Object is absent.
type Object struct {
	promise *promise.Promise
	err     error
}

// UnmarshalJSONFrom does not fail on a malformed Promise, since one that is already stored must stay deletable.
func (o *Object) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	data, err := d.ReadValue()
	if err != nil {
		return err
	}
	if data.Kind() != 'n' {
		o.promise, o.err = promise.Decode(data)
	}
	return nil
}

// Write is the creation or update of a Promise. A creation has no Old.
type Write struct {
	Name     string
	New, Old Object
	DryRun   bool
}

// Review decides on a write. It returns by ctx's deadline.
func (g *Guard) Review(ctx context.Context, w Write) Decision {
	p, old := w.New.promise, w.Old.promise
	switch {
	case w.New.err != nil && w.Old.err != nil:
		return Decision{Warnings: []string{"not analysed: " + w.New.err.Error()}}
	case w.New.err != nil:
		return decide(g.checker.Unreadable("Promise", w.Name, w.New.err))
	case p == nil, p.Metadata.DeletionTimestamp != "", old != nil && p.Equivalent(old):
		// The webhook's matchConditions keep most of these away.
		return Decision{}
	}

	report := g.check(ctx, p)
	countFindings(report)
	decision := decide(report)

	isStored := decision.Refusal == "" && !w.DryRun
	if isStored {
		g.scans.forget(p)
	}
	// A refused or dry-run Promise is scanned too, so that its next review finds the images cached.
	if !report.Pending() || !g.scans.add(p, isStored) {
		return decision
	}
	note := "the scan goes on in the background: try again shortly"
	if isStored {
		note = "the scan goes on in the background, and reports in the Promise's events"
	}
	decision.Warnings = append(decision.Warnings, note)
	return decision
}

// check stops fetching early enough for the analysis to end by ctx's deadline.
func (g *Guard) check(ctx context.Context, p *promise.Promise) *promise.Report {
	if deadline, ok := ctx.Deadline(); ok {
		reserve := min(promise.Grace, time.Until(deadline)/4)
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-reserve))
		defer cancel()
	}
	select {
	case g.slots <- struct{}{}:
		defer func() { <-g.slots }()
	case <-ctx.Done(): // The check then fetches nothing.
	}
	return g.checker.Check(ctx, p)
}
