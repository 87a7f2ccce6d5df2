package promises

import (
	"bufio"
	"io"
	"net/http"
	"sync"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
)

func TestASlowImageIsNamed(t *testing.T) {
	registry := kratix.StartRegistry(t, "127.0.0.1")
	reference := registry.Push(t, "a", kratix.Image(t, v1.Config{}))
	said, messages := io.Pipe()
	var once sync.Once
	registry.Intercept(func(http.ResponseWriter, *http.Request) bool {
		once.Do(func() {
			if line, _ := bufio.NewReader(said).ReadString('\n'); line != "still reading "+reference+"\n" {
				t.Errorf("got %q", line)
			}
		})
		return false
	})
	fetcher := image.NewFetcher(image.Options{Hosts: image.Hosts{registry.Host}})
	images := &progressImages{images: fetcher, messages: cli.NewPrinter(messages)}
	_, err := images.Fetch(t.Context(), image.Request{Reference: reference})
	must.Do(t, err)
}
