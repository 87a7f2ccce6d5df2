package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// maxReview holds an update of the largest object that the API server accepts, twice 3 MiB.
	maxReview = 8 << 20
	// largeReview is the size from which a review must reserve memory in largeBodies.
	largeReview = 128 << 10
)

var (
	largeBodies = semaphore.NewWeighted(3 * maxReview)
	buffers     = sync.Pool{New: func() any { return new(bytes.Buffer) }}

	errTooLarge = fmt.Errorf("a review may be %d MiB at most", maxReview>>20)
)

// body is a review's text. Large ones share a bound on their memory.
type body struct {
	*bytes.Buffer
	// reserved is how much of largeBodies it holds.
	reserved int64
}

// read reads a request's body. If that fails, it also returns the HTTP status to answer with.
func (b *body) read(ctx context.Context, w http.ResponseWriter, r *http.Request) (int, error) {
	size := r.ContentLength
	switch {
	case r.Method != http.MethodPost:
		return http.StatusMethodNotAllowed, errors.New("send an AdmissionReview with POST")
	case size > maxReview:
		return http.StatusRequestEntityTooLarge, errTooLarge
	case size < 0:
		size = maxReview
	}

	deadline, _ := ctx.Deadline()
	_ = http.NewResponseController(w).SetReadDeadline(deadline) // It fails only where there is no connection.

	b.Buffer = buffers.Get().(*bytes.Buffer)
	if size > largeReview {
		if err := largeBodies.Acquire(ctx, size); err != nil {
			return http.StatusServiceUnavailable, errors.New("too many large reviews at once")
		}
		b.reserved = size
	}
	b.Grow(int(r.ContentLength) + bytes.MinRead)
	if _, err := b.ReadFrom(http.MaxBytesReader(w, r.Body, maxReview)); err != nil {
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			return http.StatusRequestEntityTooLarge, errTooLarge
		}
		return http.StatusBadRequest, fmt.Errorf("reading the review: %w", err)
	}
	return http.StatusOK, nil
}

func (b *body) release() {
	if b.Buffer != nil {
		recycle(b.Buffer)
	}
	if b.reserved > 0 {
		largeBodies.Release(b.reserved)
	}
}

func recycle(b *bytes.Buffer) {
	if b.Cap() <= largeReview {
		b.Reset()
		buffers.Put(b)
	}
}
