package webhook

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/guard"
	"github.com/inlay-k8s/inlay/test/kratix"
)

func promiseJSON(container string) string {
	return `{"metadata": {"name": "cache"}, "spec": {"workflows": {"promise": {
		"configure": [{"spec": {"containers": [` + container + `]}}]}}}}`
}

func reviewPromise(t *testing.T, g *guard.Guard, members string) *admissionv1.AdmissionResponse {
	t.Helper()
	w := httptest.NewRecorder()
	body := strings.NewReader(`{"request": {"uid": "1", ` + members + `}}`)
	promiseHandler(g).ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/?timeout=10s", body))
	var review admissionv1.AdmissionReview
	if err := json.Unmarshal(w.Body.Bytes(), &review); err != nil {
		t.Fatalf("%v: %s", err, w.Body)
	}
	return review.Response
}

func TestPromiseWritesThatMustPassDoSoWithoutMatchConditions(t *testing.T) {
	reader := promiseJSON(`{"command": ["cat", "` + kratix.StaticFile + `"]}`)
	with := func(metadata string) string { return strings.Replace(reader, `"name": "cache"`, metadata, 1) }
	malformed := promiseJSON(`{"command": "cat"}`)
	for _, test := range []struct {
		operation, object, old string
		want                   bool
	}{
		{"CREATE", reader, "null", false},
		{"CREATE", malformed, "null", false},
		{"UPDATE", reader, promiseJSON("{}"), false},
		{"UPDATE", reader, with(`"annotations": {"inlay.dev/allow-static-dependencies": "x"}`), false},
		{"UPDATE", with(`"finalizers": ["a"]`), reader, true},
		{"UPDATE", with(`"deletionTimestamp": "2026-01-01T00:00:00Z"`), promiseJSON("{}"), true},
		{"UPDATE", malformed, malformed, true},
		{"DELETE", "null", reader, true},
	} {
		g := guard.New(&promise.Checker{Mode: promise.Strict}, nil)
		members := fmt.Sprintf(`"operation": %q, "object": %s, "oldObject": %s`, test.operation, test.object, test.old)
		if got := reviewPromise(t, g, members); got.Allowed != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}
