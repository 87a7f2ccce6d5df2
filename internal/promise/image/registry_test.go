package image

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/compression"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/panics"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
)

func start(t *testing.T) (*kratix.Registry, *Fetcher) {
	t.Helper()
	return kratix.StartRegistry(t, "127.0.0.1"), NewFetcher(Options{Hosts: Hosts{"127.0.0.1"}})
}

func withScript(t *testing.T, text string) v1.Image {
	t.Helper()
	return kratix.Image(t, v1.Config{}, kratix.Files{"/run": text})
}

func script(t *testing.T, f *Fetcher, req Request) string {
	t.Helper()
	im, err := f.Fetch(t.Context(), req)
	if err != nil {
		t.Error(err)
		return ""
	}
	file, _ := im.Open("/run")
	return file.Text
}

func TestAnImageIsReadOnceAndAMovedTagIsSeen(t *testing.T) {
	registry, f := start(t)
	req := Request{Reference: registry.Push(t, "a", withScript(t, "old"))}
	var burst sync.WaitGroup
	var layerReads atomic.Int32
	f.options.OnScan = func(int64) { layerReads.Add(1) }
	for range 8 {
		burst.Go(func() { script(t, f, req) })
	}
	burst.Wait()
	reads := registry.BlobReads.Load()
	if got := script(t, f, req); got != "old" || registry.BlobReads.Load() != reads || layerReads.Load() != 1 {
		more := registry.BlobReads.Load() - reads
		t.Errorf("got %q after %d layer reads, and %d more blob reads", got, layerReads.Load(), more)
	}
	registry.Push(t, "a", withScript(t, "new"))
	if got := script(t, f, req); got != "new" {
		t.Errorf("got %q", got)
	}
}

func TestIndexesAndZstd(t *testing.T) {
	registry, f := start(t)
	var index v1.ImageIndex = empty.Index
	for _, platform := range []v1.Platform{
		{OS: "unknown", Architecture: "unknown"},
		{OS: "linux", Architecture: "s390x"},
		{OS: "linux", Architecture: "riscv64"},
	} {
		layer := kratix.Files{"/run": platform.Architecture}.Layer(t, tarball.WithCompression(compression.ZStd))
		im, err := mutate.AppendLayers(empty.Image, layer)
		must.Do(t, err)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: im, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	reference := registry.Push(t, "a", index)
	for architecture, want := range map[string]string{"riscv64": "riscv64", "mips": "s390x"} {
		if got := script(t, f, Request{Reference: reference, Architecture: architecture}); got != want {
			t.Errorf("%s: got %q, want %q", architecture, got, want)
		}
	}
}

func TestAScanOutlivesTheRequestThatStartedIt(t *testing.T) {
	registry, f := start(t)
	req := Request{Reference: registry.Push(t, "a", withScript(t, "text"))}
	ctx, cancel := context.WithCancel(t.Context())
	release, scans := make(chan struct{}), 0
	f.options.OnScan = func(int64) { scans++; cancel(); <-release }
	if _, err := f.Fetch(ctx, req); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	close(release)
	if got := script(t, f, req); got != "text" || scans != 1 {
		t.Errorf("got %q after %d scans", got, scans)
	}
}

func TestALayerThatIsNotItsDigestIsRefused(t *testing.T) {
	registry, f := start(t)
	im := withScript(t, "honest words, and enough of them to make this the longer layer")
	reference := registry.Push(t, "a", im)
	layers, _ := im.Layers()
	digest, _ := layers[0].Digest()
	registry.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		if !strings.HasSuffix(req.URL.Path, digest.Hex) {
			return false
		}
		_, _ = w.Write(gzipped(t, kratix.Files{"/run": "x"}))
		return true
	})
	_, err := f.Fetch(t.Context(), Request{Reference: reference})
	if err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}

func credentials(t *testing.T, scope, password string) []Credential {
	t.Helper()
	config := fmt.Sprintf(`{"auths": {%q: {"username": "u", "password": %q}}}`, scope, password)
	found, err := Credentials(&corev1.Secret{Data: map[string][]byte{corev1.DockerConfigJsonKey: []byte(config)}})
	must.Do(t, err)
	return found
}

func TestACredentialGoesOnlyToItsOwnRegistry(t *testing.T) {
	registry, f := start(t)
	storage := kratix.StartRegistry(t, "127.0.0.1")
	im := withScript(t, "private")
	reference := registry.Push(t, "a", im)
	storage.Push(t, "a", im)
	storage.Intercept(func(_ http.ResponseWriter, req *http.Request) bool {
		if req.Header.Get("Authorization") != "" {
			t.Error("the blob store was sent the registry's credential")
		}
		return false
	})
	registry.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		switch _, password, _ := req.BasicAuth(); {
		case password == "another's":
			t.Error("the registry was sent another's credential")
		case password != "right":
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			http.Error(w, "internal details", http.StatusUnauthorized)
			return true
		case kratix.IsBlobRead(req):
			http.Redirect(w, req, "http://"+storage.Host+req.URL.Path, http.StatusTemporaryRedirect)
			return true
		}
		return false
	})
	logins := append(credentials(t, storage.Host, "another's"), credentials(t, registry.Host, "expired")...)
	withRightLogin := slices.Concat(logins, credentials(t, "http://"+registry.Host, "right"))
	if got := script(t, f, Request{Reference: reference, Credentials: withRightLogin}); got != "private" {
		t.Errorf("got %q", got)
	}
	// It is cached now, and still must not be had without a login.
	_, err := f.Fetch(t.Context(), Request{Reference: reference, Credentials: logins})
	if err == nil || err.Error() != "the registry answered 401 Unauthorized" || IsTemporary(err) {
		t.Errorf("got %v", err)
	}
}

func TestABusyRegistryIsTriedAgainAndNeverQuoted(t *testing.T) {
	for _, busyAt := range []string{"/manifests/v1", "/manifests/sha256:", "/blobs/"} {
		registry, f := start(t)
		index := mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: withScript(t, "text")})
		reference := registry.Push(t, "a", index)
		registry.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
			switch _, password, _ := req.BasicAuth(); {
			case password != "right":
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
			case strings.Contains(req.URL.Path, busyAt):
				http.Error(w, "internal details", http.StatusServiceUnavailable)
			default:
				return false
			}
			return true
		})
		_, err := f.Fetch(t.Context(), Request{Reference: reference, Credentials: credentials(t, registry.Host, "right")})
		if err == nil || err.Error() != "the registry answered 503 Service Unavailable" || !IsTemporary(err) {
			t.Errorf("%s: got %v", busyAt, err)
		}
	}
}

func TestARegistryThatHangsUpIsTriedAgain(t *testing.T) {
	registry, f := start(t)
	reference := registry.Push(t, "a", withScript(t, "text"))
	registry.Intercept(func(_ http.ResponseWriter, req *http.Request) bool {
		if strings.Contains(req.URL.Path, "/manifests/") {
			panic(http.ErrAbortHandler)
		}
		return false
	})
	if _, err := f.Fetch(t.Context(), Request{Reference: reference}); !IsTemporary(err) {
		t.Errorf("got %v", err)
	}
}

func TestALayerIsStillReadWhenItsFirstAskerGivesUp(t *testing.T) {
	registry, f := start(t)
	req := Request{Reference: registry.Push(t, "a", withScript(t, "text"))}
	must.Do(t, f.slots.Acquire(t.Context(), maxScans))
	impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	var first sync.WaitGroup
	first.Go(func() {
		defer f.slots.Release(maxScans)
		if _, err := f.Fetch(impatient, req); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
	time.Sleep(100 * time.Millisecond) // Either order must work; this makes the harder one likely.
	if got := script(t, f, req); got != "text" {
		t.Errorf("got %q", got)
	}
	first.Wait()
}

func TestCredentialScopes(t *testing.T) {
	for _, test := range []struct {
		scope, repository string
		want              bool
	}{
		{"example.org", "example.org/a", true},
		{"https://example.org/v1/", "example.org/a", true},
		{"*.example.org", "eu.example.org/a", true},
		{"example.org/team", "example.org/team/a", true},
		{"https://" + name.DefaultRegistry + "/v1/", "team/a", true},
		{"example.org/team", "example.org/other/a", false},
		{"*.example.org", "a.b.example.org/a", false},
		{"example.org", "example.org:5000/a", false},
		{"example.org", "example.org.example.com/a", false},
		{"", "team/a", false},
	} {
		repository, err := name.NewRepository(test.repository)
		if got := (Credential{scope: test.scope}).covers(repository); err != nil || got != test.want {
			t.Errorf("%+v: got %v, %v", test, got, err)
		}
	}
}

// recorder is a transport that connects to nothing.
type recorder struct{ requests atomic.Int32 }

func (r *recorder) RoundTrip(*http.Request) (*http.Response, error) {
	r.requests.Add(1)
	return nil, errors.New("recorded")
}

func TestWhoMayBeContacted(t *testing.T) {
	for _, test := range []struct {
		hosts     Hosts
		reference string
		want      bool
	}{
		{Hosts{"*"}, "example.org/a", true},
		{Hosts{"*.example.org"}, "eu.example.org:5000/a", true},
		{Hosts{"Example.org:5000"}, "example.org:5000/a", true},
		{Hosts{"example.org:5000"}, "example.org:5001/a", false},
		{Hosts{"example.org"}, "a", false},
		{Hosts{"none"}, "none:1/a", false},
		{nil, "example.org/a", false},
		{Hosts{"*"}, "169.254.0.1/a", false},
		{Hosts{"*"}, "[fe80::1]:80/a", false},
	} {
		f, network := NewFetcher(Options{Hosts: test.hosts}), new(recorder)
		f.transport = guardedTransport{network}
		_, err := f.Fetch(t.Context(), Request{Reference: test.reference})
		if err == nil || (network.requests.Load() > 0) != test.want {
			t.Errorf("%+v: %d requests, %v", test, network.requests.Load(), err)
		}
	}
}

func TestResolvedAddressesAreChecked(t *testing.T) {
	for address, want := range map[string]bool{
		"10.0.0.1:443": true, "127.0.0.1:5000": true, "[2001:db8::1]:443": true,
		"169.254.169.254:80": false, "[::ffff:169.254.0.1]:80": false,
		"[fe80::1%eth0]:80": false, "[fd00:ec2::254]:80": false,
	} {
		if err := checkDial("tcp", address, nil); (err == nil) != want {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestAPanicInAScanFailsOnlyThatFetch(t *testing.T) {
	registry, f := start(t)
	req := Request{Reference: registry.Push(t, "a", withScript(t, "kratix"))}
	f.options.OnScan = func(int64) { panic("a bug") }
	for range maxScans + 1 {
		if _, err := f.Fetch(t.Context(), req); !errors.Is(err, panics.ErrPanic) {
			t.Fatalf("got %v", err)
		}
	}
	f.options.OnScan = nil
	if got := script(t, f, req); got != "kratix" {
		t.Errorf("got %q", got)
	}
}
