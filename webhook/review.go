// Package webhook is the admission server. Its handlers are thin: each decodes the fields that it
// needs in one pass, asks a package under internal/ for the answer, and writes the reply.
package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/semaphore"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// maxReview holds an update of the largest object that the API server accepts, twice 3 MiB.
	maxReview = 8 << 20
	// largeReview is the size from which a review waits for room in largeBodies.
	largeReview = 256 << 10
	// defaultTimeout and maxTimeout are the API server's own.
	defaultTimeout = 10 * time.Second
	maxTimeout     = 30 * time.Second
)

var (
	largeBodies = semaphore.NewWeighted(3 * maxReview)
	buffers     = sync.Pool{New: func() any { return new(bytes.Buffer) }}

	// The API server wrote the review, and checking it for repeated names would double the cost of decoding.
	trusted = jsontext.AllowDuplicateNames(true)
)

// request is an AdmissionRequest whose objects are decoded straight into T.
type request[T any] struct {
	UID       string                  `json:"uid"`
	Kind      metav1.GroupVersionKind `json:"kind"`
	Namespace string                  `json:"namespace"`
	Name      string                  `json:"name"`
	Operation admissionv1.Operation   `json:"operation"`
	UserInfo  jsontext.Value          `json:"userInfo"`
	DryRun    bool                    `json:"dryRun"`
	Object    T                       `json:"object"`
	OldObject T                       `json:"oldObject"`
}

// verdict is a judge's answer. The zero value admits the object as it is.
type verdict struct {
	refusal  string
	warnings []string
	patch    []byte
}

// handler answers AdmissionReviews with judge, whose context ends a little before the API server stops waiting.
//
// A review that cannot be read gets an HTTP error and never a refusal, so that the webhook's failurePolicy decides.
func handler[T any](name string, judge func(context.Context, *request[T]) verdict) http.Handler {
	metrics := newReviewMetrics(name)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		// The server cancels its requests' contexts at shutdown, but those under way must still be answered.
		ctx, cancel := context.WithDeadline(context.WithoutCancel(r.Context()), start.Add(patience(r)))
		defer cancel()

		req, status, err := read[T](ctx, w, r)
		if err != nil {
			metrics.malformed.Inc()
			w.Header().Set("Connection", "close")
			http.Error(w, err.Error(), status)
			return
		}
		v := judge(ctx, req)
		if draining.Load() {
			w.Header().Set("Connection", "close")
		}
		reply(w, req.UID, v)
		metrics.observe(v, time.Since(start))
	})
}

// patience is four fifths of the time that the API server says it will wait. That is all that it puts in the query.
func patience(r *http.Request) time.Duration {
	timeout, err := time.ParseDuration(strings.TrimPrefix(r.URL.RawQuery, "timeout="))
	if err != nil || timeout <= 0 {
		timeout = defaultTimeout
	}
	return min(timeout, maxTimeout) * 4 / 5
}

func read[T any](ctx context.Context, w http.ResponseWriter, r *http.Request) (*request[T], int, error) {
	tooLarge := func() (*request[T], int, error) {
		return nil, http.StatusRequestEntityTooLarge, fmt.Errorf("a review may be %d MiB at most", maxReview>>20)
	}
	size := r.ContentLength
	switch {
	case r.Method != http.MethodPost:
		return nil, http.StatusMethodNotAllowed, errors.New("send an AdmissionReview with POST")
	case size > maxReview:
		return tooLarge()
	case size < 0:
		size = maxReview
	}

	deadline, _ := ctx.Deadline()
	// These fail only where there is no connection.
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(deadline)
	_ = connection.SetWriteDeadline(deadline.Add(defaultTimeout))

	body := buffers.Get().(*bytes.Buffer)
	defer release(body)
	if size > largeReview {
		if err := largeBodies.Acquire(ctx, size); err != nil {
			return nil, http.StatusServiceUnavailable, errors.New("too many large reviews at once")
		}
		defer largeBodies.Release(size)
		body.Grow(int(r.ContentLength) + bytes.MinRead)
	}
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxReview)); err != nil {
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			return tooLarge()
		}
		return nil, http.StatusBadRequest, fmt.Errorf("reading the review: %w", err)
	}

	var review struct {
		Request *request[T] `json:"request"`
	}
	if err := json.Unmarshal(body.Bytes(), &review, trusted); err != nil {
		return nil, http.StatusBadRequest, fmt.Errorf("decoding the review: %w", err)
	}
	if review.Request == nil || review.Request.UID == "" {
		return nil, http.StatusBadRequest, errors.New("the review has no request.uid")
	}
	return review.Request, 0, nil
}

func release(b *bytes.Buffer) {
	if b.Cap() <= largeReview {
		b.Reset()
		buffers.Put(b)
	}
}

type response struct {
	UID       string                `json:"uid"`
	Allowed   bool                  `json:"allowed"`
	Status    *metav1.Status        `json:"status,omitzero"`
	PatchType admissionv1.PatchType `json:"patchType,omitzero"`
	Patch     []byte                `json:"patch,omitzero"`
	Warnings  []string              `json:"warnings,omitzero"`
}

func reply(w http.ResponseWriter, uid string, v verdict) {
	review := struct {
		APIVersion string   `json:"apiVersion"`
		Kind       string   `json:"kind"`
		Response   response `json:"response"`
	}{"admission.k8s.io/v1", "AdmissionReview", response{UID: uid, Allowed: v.refusal == "", Warnings: v.warnings}}
	switch {
	case v.refusal != "":
		review.Response.Status = &metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: v.refusal}
	case len(v.patch) > 0:
		review.Response.PatchType, review.Response.Patch = admissionv1.PatchTypeJSONPatch, v.patch
	}

	body := buffers.Get().(*bytes.Buffer)
	defer release(body)
	// A message may quote a file that is not UTF-8.
	if err := json.MarshalWrite(body, &review, jsontext.AllowInvalidUTF8(true)); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	_, _ = w.Write(body.Bytes()) // The API server has gone, and nobody is left to tell.
}
