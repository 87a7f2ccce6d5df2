package remote

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestResources(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/ok", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") })
	mux.Handle("/moved", http.RedirectHandler("/ok", http.StatusFound))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/stalled", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, strings.Repeat(" ", 1<<16))
		<-r.Context().Done()
	})
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "10") })
	mux.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for chunk, err := make([]byte, 1<<20), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	for _, tc := range []struct {
		path    string
		timeout time.Duration
		want    string
	}{
		{"/ok", 0, "{}"},
		{"/moved", 0, "{}"},
		{"/loop", 0, "it redirects too often"},
		{"/missing", 0, "the reply is 404 Not Found"},
		{"/cut", 0, "unexpected EOF"},
		{"/endless", 0, "the reply is larger than the limit of 32 MiB"},
		{"/silent", 50 * time.Millisecond, "there was no complete answer within 50ms"},
		{"/stalled", 50 * time.Millisecond, "there was no complete answer within 50ms"},
	} {
		data, err := Client{Timeout: tc.timeout}.Resources(t.Context(), server.URL+tc.path)
		got := string(data)
		if err != nil {
			got = err.Error()
		}
		if got != tc.want {
			t.Errorf("%s: got %.100q, want %q", tc.path, got, tc.want)
		}
	}
}

func TestTLSIsVerifiedAndKept(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	_, err := (Client{}).Resources(t.Context(), server.URL)
	if err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown authority: got %v", err)
	}
	request := func(url string) *http.Request {
		return httptest.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	}
	if checkRedirect(request("http://localhost/"), []*http.Request{request("https://localhost/")}) == nil {
		t.Error("a redirect to plain HTTP is followed")
	}
}

func TestOnlyALocalDeploymentMayNameALocalRepository(t *testing.T) {
	client := Client{Clone: func(context.Context, string) (fs.FS, error) { return fstest.MapFS{}, nil }}
	for _, tc := range []struct {
		endpoint, gitURL string
		allowed          bool
	}{
		{"https://far.example.org/v2/resources", "https://far.example.org/config", true},
		{"https://far.example.org/v2/resources", "file:///srv/config", false},
		{"https://far.example.org/v2/resources", "../config", false},
		{"http://127.0.0.1:1/v2/resources", "/srv/config", true},
	} {
		if _, err := client.Repository(t.Context(), tc.endpoint, tc.gitURL); (err == nil) != tc.allowed {
			t.Errorf("%s naming %s: got %v", tc.endpoint, tc.gitURL, err)
		}
	}
}

func TestACloneTimesOut(t *testing.T) {
	client := Client{Timeout: time.Millisecond, Clone: func(ctx context.Context, _ string) (fs.FS, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}}
	_, err := client.Repository(t.Context(), "", "https://localhost/config")
	if fmt.Sprint(err) != "there was no complete answer within 1ms" {
		t.Errorf("got %v", err)
	}
}
