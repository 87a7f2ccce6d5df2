package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// defaultTimeout and maxTimeout are the API server's own.
	defaultTimeout = 10 * time.Second
	maxTimeout     = 30 * time.Second
)

// The API server wrote the review, and checking it for repeated names would double the cost of decoding.
var skipDuplicateCheck = jsontext.AllowDuplicateNames(true)

// request is an AdmissionRequest whose objects are decoded straight into T.
type request[T any] struct {
	UID       span                    `json:"uid"`
	Kind      metav1.GroupVersionKind `json:"kind"`
	Namespace string                  `json:"namespace"`
	Name      string                  `json:"name"`
	Operation admissionv1.Operation   `json:"operation"`
	UserInfo  span                    `json:"userInfo"`
	DryRun    bool                    `json:"dryRun"`
	Object    T                       `json:"object"`
	OldObject T                       `json:"oldObject"`

	// No handler reads these, but the decoder passes over a field twice as fast if it knows of it.
	Resource        span `json:"resource"`
	RequestKind     span `json:"requestKind"`
	RequestResource span `json:"requestResource"`
	Options         span `json:"options"`

	// body is the whole review. It is used again once the handler has returned.
	body []byte
}

// span is where a value lies in the review, for one that is decoded later or not at all.
type span struct{ from, to int64 }

func (s *span) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	s.to = dec.InputOffset()
	s.from = s.to - int64(len(value))
	return err
}

func (r *request[T]) text(s span) []byte { return r.body[s.from:s.to] }

// verdict is the answer to a review. The zero value admits the object as it is.
type verdict struct {
	refusal  string
	warnings []string
	patch    []byte
}

// handler answers AdmissionReviews with answer, whose context ends a little before the API server stops waiting.
//
// A review that cannot be read gets an HTTP error and never a refusal, so that the webhook's failurePolicy decides.
func handler[T any](name string, answer func(context.Context, *request[T]) verdict) http.Handler {
	metrics := newReviewMetrics(name)
	fail := func(w http.ResponseWriter, status int, err error) {
		metrics.malformed.Inc()
		w.Header().Set("Connection", "close")
		http.Error(w, err.Error(), status)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		// Other reviews may share this one's reads and writes, so those go on if its client hangs up.
		ctx, cancel := context.WithDeadline(context.WithoutCancel(r.Context()), start.Add(requestTimeout(r)))
		defer cancel()

		var body body
		defer body.release()
		if status, err := body.read(ctx, w, r); err != nil {
			fail(w, status, err)
			return
		}
		req, err := decode[T](body.Bytes())
		if err != nil {
			fail(w, http.StatusBadRequest, err)
			return
		}
		v := answer(ctx, req)
		reply(w, req.text(req.UID), v)
		metrics.observe(v, time.Since(start))
	})
}

// requestTimeout is four fifths of the time that the API server says it will wait, its only query parameter.
func requestTimeout(r *http.Request) time.Duration {
	timeout, err := time.ParseDuration(strings.TrimPrefix(r.URL.RawQuery, "timeout="))
	if err != nil || timeout <= 0 {
		timeout = defaultTimeout
	}
	return min(timeout, maxTimeout) * 4 / 5
}

func decode[T any](body []byte) (*request[T], error) {
	var review struct {
		Request *request[T] `json:"request"`
	}
	if err := json.Unmarshal(body, &review, skipDuplicateCheck); err != nil {
		return nil, fmt.Errorf("decoding the review: %w", err)
	}
	req := review.Request
	if req == nil || req.UID.to-req.UID.from <= int64(len(`""`)) || body[req.UID.from] != '"' {
		return nil, errors.New("the review has no request.uid")
	}
	req.body = body
	return req, nil
}
