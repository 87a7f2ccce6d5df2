package image

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/errgroup"

	"github.com/inlay-k8s/inlay/internal/panics"
)

// allLayers returns the indexes of an image's layers, topmost first.
func (f *Fetcher) allLayers(
	ctx context.Context, puller *remote.Puller, repo name.Repository, descriptors []v1.Descriptor,
) ([]*layer, error) {
	layers := make([]*layer, len(descriptors))
	var mu sync.Mutex
	weight := 0
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxScans)
	for i, d := range descriptors {
		group.Go(panics.AsError(func() error {
			l, err := f.layer(ctx, puller, repo.Digest(d.Digest.String()), d.Size)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			weight += l.weight
			if weight > maxIndex {
				return errTooManyFiles
			}
			layers[len(layers)-1-i] = l
			return nil
		}))
	}
	return layers, group.Wait()
}

// errAbandoned says that the caller who queued a scan was cancelled before it started. Other callers queue it again.
var errAbandoned = errors.New("the scan was abandoned")

// layer returns a layer's index. All who want the same layer share one scan, which outlives them once it has started.
func (f *Fetcher) layer(ctx context.Context, puller *remote.Puller, digest name.Digest, size int64) (*layer, error) {
	scan := func() (any, error) {
		if l, ok := f.layers.get(digest.DigestStr()); ok {
			return l, nil
		}
		if f.slots.Acquire(ctx, 1) != nil {
			return nil, errAbandoned
		}
		defer f.slots.Release(1)
		// DoChan runs this in a goroutine of its own, where a panic would end the process.
		var l *layer
		err := panics.AsError(func() (err error) {
			l, err = f.read(context.WithoutCancel(ctx), puller, digest, size)
			return err
		})()
		return l, err
	}
	for ctx.Err() == nil {
		select {
		case result := <-f.scans.DoChan(digest.DigestStr(), scan):
			if !errors.Is(result.Err, errAbandoned) {
				l, _ := result.Val.(*layer)
				return l, result.Err
			}
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// read scans a layer and caches its index.
func (f *Fetcher) read(
	ctx context.Context, puller *remote.Puller, digest name.Digest, size int64,
) (l *layer, err error) {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, bodyLimit{}, size), scanTimeout)
	defer cancel()
	if f.options.OnScan != nil {
		f.options.OnScan(size)
	}
	blob, err := openBlob(ctx, puller, digest)
	if err == nil {
		defer blob.Close()
		l, err = scanLayer(newStallGuard(blob, cancel), maxUnpacked)
	}
	switch {
	case err == nil:
		f.layers.put(digest.DigestStr(), l, l.weight)
	case ctx.Err() != nil:
		err = errTooSlow
	}
	return l, err
}

// maxStall is how long a silent registry may keep a slot from other images.
const maxStall = 30 * time.Second

// stallGuard calls cancel if one read takes longer than maxStall.
type stallGuard struct {
	r     io.Reader
	timer *time.Timer
}

func newStallGuard(r io.Reader, cancel func()) stallGuard {
	return stallGuard{r, time.AfterFunc(maxStall, cancel)}
}

func (g stallGuard) Read(p []byte) (int, error) {
	g.timer.Reset(maxStall)
	defer g.timer.Stop()
	return g.r.Read(p)
}
