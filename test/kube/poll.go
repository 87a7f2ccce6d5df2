package kube

import (
	"context"
	"fmt"
	"testing"
	"time"
)

// Timeout is how long Poll and Eventually go on. It is generous because machines that run tests are busy.
const Timeout = 2 * time.Minute

// Poll calls check until it returns nil. If it never does, the error is its last one.
func Poll(ctx context.Context, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	for delay := 10 * time.Millisecond; ; delay = min(2*delay, 500*time.Millisecond) {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting: %w", err)
		case <-time.After(delay):
		}
	}
}

// Eventually fails the test unless check comes to return nil.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	// Clean-up functions may wait too, and the test's context has ended by then.
	if err := Poll(context.WithoutCancel(t.Context()), check); err != nil {
		t.Fatal(err)
	}
}
