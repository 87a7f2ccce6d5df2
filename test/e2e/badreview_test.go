//go:build e2e

package e2e

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

type badReview struct {
	name string
	// length is what the header promises.
	length int
	body   string
	// hangUp closes the sending side after the body.
	hangUp bool
	want   []int
}

// send returns an error unless the server answers as wanted, well before the API server would give up.
func (r badReview) send(address, path string, config *tls.Config) error {
	conn, err := tls.Dial("tcp", address, config)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(20 * time.Second)); err != nil {
		return err
	}
	go func() {
		// The server may answer and close before it has read all of this.
		_, _ = fmt.Fprintf(conn,
			"POST %s?timeout=2s HTTP/1.1\r\nHost: inlay\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n",
			path, r.length)
		_, _ = io.WriteString(conn, r.body)
		if r.hangUp {
			_ = conn.CloseWrite()
		}
	}()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return fmt.Errorf("%s at %s: %w", r.name, path, err)
	}
	defer response.Body.Close()
	if !slices.Contains(r.want, response.StatusCode) {
		return fmt.Errorf("%s at %s: got %s, want %v", r.name, path, response.Status, r.want)
	}
	return nil
}

func TestFaultBadReviews(t *testing.T) {
	const start = `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"1","object":{"x":`
	whole := func(name, body string, want ...int) badReview {
		return badReview{name: name, length: len(body), body: body, want: want}
	}
	large := start + `"` + strings.Repeat("x", 7<<20)
	reviews := []badReview{
		whole("empty", "", 400),
		whole("not JSON", "<html>", 400),
		whole("no request", "{}", 400),
		whole("wrong types", `{"request":{"uid":1,"object":[]}}`, 400),
		whole("cut short", start, 400),
		whole("nested deeply", start+strings.Repeat("[", 50_000), 400),
		whole("large and cut short", large, 400, 503),
		{name: "oversized", length: 1 << 30, body: start, want: []int{413}},
		{name: "sender gone", length: 5000, body: start, hangUp: true, want: []int{400}},
		{name: "sender stalls", length: 5000, body: start, want: []int{400}},
		{name: "large sender stalls", length: 8 << 20, body: large, want: []int{400, 503}},
	}

	replica, config := awaitReplicas(t)[0], apiServerTLS(t)
	address := replica.Status.PodIP + ":9443"

	must.Do(t, whole("no secret in the path", "{}", 403).send(address, "/validate-configs", config))
	paths := strings.Fields("/mutate-pods " + kubectl(t, "get", "validatingwebhookconfiguration/inlay",
		"--output", "jsonpath={.webhooks[*].clientConfig.service.path}"))

	var sent int
	var peak float64
	wantNoRequestLost(t, func() {
		var group errgroup.Group
		for _, review := range reviews {
			for _, path := range slices.Repeat(paths, 5) {
				sent++
				group.Go(func() error { return review.send(address, path, config) })
			}
		}
		done := make(chan error)
		go func() { done <- group.Wait() }()
		for {
			resident, err := kube.Metric(t.Context(), metricsURL(&replica), "process_resident_memory_bytes")
			if err != nil {
				t.Error(err)
			}
			peak = max(peak, resident)
			select {
			case err := <-done:
				must.Do(t, err)
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	})
	t.Logf("%d bad reviews were answered with an error; the replica's memory peaked at %.0f MiB", sent, peak/(1<<20))
	// One round offers 210 MiB at once.
	if peak == 0 || peak > 200<<20 {
		t.Errorf("the replica's memory peaked at %.0f MiB, want under 200", peak/(1<<20))
	}
}
