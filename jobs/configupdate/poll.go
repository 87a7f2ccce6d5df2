package configupdate

import (
	"context"
	"time"
)

const (
	// pollInterval is the time between two looks at pods that are expected to change soon.
	pollInterval = 250 * time.Millisecond
	// maxAttempts bounds the tries at one thing in one pod.
	maxAttempts = 4
)

// sleep waits for d, and fails if ctx ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
