package rollout

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// A rollout begins once its inputs have been quiet for a while, so that the writes of one `helm upgrade` share it.
const (
	quietPeriod = 5 * time.Second
	maxDelay    = 30 * time.Second
)

// Pending is a config's change that has not reached all of its workloads. The zero value is no change.
type Pending struct {
	// wanted are the digests of what the pods that are due would get. One that is new marks a change.
	wanted sets.Set[string]
	// began is the first change, and changed the last. burst is the first since a decision found the inputs quiet.
	began, burst, changed time.Time
}

// vouchedBy reports whether an update began after the last change, and so tries it.
func (p Pending) vouchedBy(u *v1alpha1.Update) bool {
	return !p.changed.IsZero() && !u.Started.Time.Before(p.changed)
}

func (p *planner) pending(c *Config) Pending {
	next := c.Pending
	next.wanted = sets.New[string]()
	moving := false
	for _, s := range p.steps[c] {
		status, _ := s.StatusFor(c)
		if status != Waiting && status != Updating {
			continue
		}
		moving = true
		for _, pod := range s.Due {
			if pod.cause(c) != nil {
				next.wanted.Insert(pod.Wanted)
			}
		}
	}
	if !moving {
		return Pending{}
	}
	if c.Pending.wanted.IsSuperset(next.wanted) {
		// A workload whose template is being replaced has no due pods for a moment, and that is no change.
		next.wanted = c.Pending.wanted
		if p.now.Sub(next.changed) >= quietPeriod {
			next.burst = time.Time{}
		}
		return next
	}
	if next.began.IsZero() {
		next.began = p.now
	}
	if next.burst.IsZero() {
		next.burst = p.now
	}
	next.changed = p.now
	return next
}

func (p *planner) quiet(c *Config) bool {
	pending := p.decision.Pending[c]
	return p.reached(pending.changed.Add(quietPeriod)) || p.reached(pending.burst.Add(maxDelay))
}
