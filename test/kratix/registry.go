package kratix

import (
	"archive/tar"
	"bytes"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/inlay-k8s/inlay/test/must"
)

// Registry is an image registry that lasts until the test ends.
type Registry struct {
	// Host is its address and port.
	Host string
	// BlobReads counts the layers and configs that it has been asked for.
	BlobReads atomic.Int64

	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

// StartRegistry starts a registry on a free port of a local address.
func StartRegistry(t testing.TB, address string) *Registry {
	t.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(address, "0"))
	must.Do(t, err)
	r := &Registry{Host: listener.Addr().String()}
	quiet := log.New(io.Discard, "", 0)
	store := registry.New(registry.Logger(quiet))
	handler := http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if intercept := r.intercept.Load(); intercept != nil && (*intercept)(w, req) {
			return
		}
		if IsBlobRead(req) {
			r.BlobReads.Add(1)
		}
		store.ServeHTTP(w, req)
	})
	server := &httptest.Server{Listener: listener, Config: &http.Server{ErrorLog: quiet, Handler: handler}}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return r
}

// IsBlobRead reports whether a request asks for a layer or a config.
func IsBlobRead(req *http.Request) bool {
	return req.Method == http.MethodGet && strings.Contains(req.URL.Path, "/blobs/")
}

// Intercept shows f each request from now on. It returns true if it has answered.
func (r *Registry) Intercept(f func(http.ResponseWriter, *http.Request) bool) { r.intercept.Store(&f) }

// Push stores an image or an index, and returns its reference.
func (r *Registry) Push(t testing.TB, repository string, image remote.Taggable) string {
	t.Helper()
	tag, err := name.NewTag(r.Host + "/" + repository + ":v1")
	must.Do(t, err)
	must.Do(t, remote.Push(tag, image))
	return tag.String()
}

// Files is a layer's content by path.
// A content of "-> x" is a symbolic link, "=> x" a hard link, and a path that ends in / a directory.
type Files map[string]string

// Tar returns the layer, not compressed.
func (f Files) Tar(t testing.TB) []byte {
	t.Helper()
	data, err := f.tar()
	must.Do(t, err)
	return data
}

func (f Files) tar() ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, path := range slices.Sorted(maps.Keys(f)) {
		header, content := &tar.Header{Name: strings.TrimPrefix(path, "/"), Mode: 0o755}, f[path]
		switch {
		case strings.HasPrefix(content, "-> "):
			header.Typeflag, header.Linkname, content = tar.TypeSymlink, content[3:], ""
		case strings.HasPrefix(content, "=> "):
			header.Typeflag, header.Linkname, content = tar.TypeLink, content[3:], ""
		}
		header.Size = int64(len(content))
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := io.WriteString(w, content); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}

// Layer returns the layer.
func (f Files) Layer(t testing.TB, options ...tarball.LayerOption) v1.Layer {
	t.Helper()
	layer, err := f.layer(options...)
	must.Do(t, err)
	return layer
}

func (f Files) layer(options ...tarball.LayerOption) (v1.Layer, error) {
	data, err := f.tar()
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return tarball.LayerFromOpener(open, append(options, tarball.WithCompressedCaching)...)
}

// Image returns an image of layers, the lowest first.
func Image(t testing.TB, config v1.Config, layers ...Files) v1.Image {
	t.Helper()
	image, err := mutate.Config(empty.Image, config)
	must.Do(t, err)
	for _, files := range layers {
		image, err = mutate.AppendLayers(image, files.Layer(t))
		must.Do(t, err)
	}
	return image
}
