package promises

import (
	"context"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/image"
)

// NewImages returns a source of images that logs in with pull secrets, or else as Docker would.
func NewImages(hosts image.Hosts, messages *cli.Printer) promise.Images {
	fetcher := image.NewFetcher(image.Options{Hosts: hosts, Keychain: authn.DefaultKeychain})
	return &progressImages{images: fetcher, messages: messages, quietFor: 3 * time.Second}
}

// progressImages says which image is keeping the user waiting, whether it is large or its registry silent.
type progressImages struct {
	images   promise.Images
	quietFor time.Duration

	mu       sync.Mutex
	messages *cli.Printer
}

func (r *progressImages) Fetch(ctx context.Context, req image.Request) (*image.Image, error) {
	defer time.AfterFunc(r.quietFor, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.messages.Styled(cli.Faint, "still reading %s\n", req.Reference)
	}).Stop()
	return r.images.Fetch(ctx, req)
}
