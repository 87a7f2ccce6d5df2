package webhook

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/validate"
)

// postPod sends a review for a namespace that Inlay leaves alone, so that only the decoding is at work.
func postPod(body string) *httptest.ResponseRecorder {
	in := &Injector{Validator: &validate.Validator{Scope: &podconfig.Scope{Own: "ns"}}}
	recorder := httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodPost, "/mutate-pods", strings.NewReader(body))
	handler("pods", in.podHandler(false)).ServeHTTP(recorder, request)
	return recorder
}

func podReview(labels string) string {
	return `{"request":{"uid":"1","kind":{"kind":"Pod"},"operation":"CREATE","namespace":"ns",
		"object":{"metadata":{"labels":{` + labels + `}}}}}`
}

// A refusal would deny the pod even where the failurePolicy is Ignore.
func TestUnreadableReviewIsAnErrorAndNotARefusal(t *testing.T) {
	whole := podReview("")
	for body, want := range map[string]int{
		"":    http.StatusBadRequest,
		whole: http.StatusOK,
		strings.Replace(whole, `"metadata"`, `"spec":{"containers":1},"metadata"`, 1): http.StatusBadRequest,
		"{}":                                   http.StatusBadRequest,
		whole[:len(whole)/2]:                   http.StatusBadRequest,
		podReview(`"app":1`):                   http.StatusBadRequest,
		`{"x":` + strings.Repeat("[", 100_000): http.StatusBadRequest,
		strings.Repeat(" ", maxReview) + whole: http.StatusRequestEntityTooLarge,
	} {
		if got := postPod(body).Code; got != want {
			t.Errorf("%.40q: status %d, want %d", body, got, want)
		}
	}
}
