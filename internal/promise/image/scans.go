package image

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/errgroup"
)

// scan is the reading of one layer, which all who want that layer share.
type scan struct {
	done  chan struct{}
	layer *layer
	err   error
}

// allLayers returns the indexes of an image's layers, topmost first.
func (f *Fetcher) allLayers(ctx context.Context, puller *remote.Puller, ref name.Reference, descriptors []v1.Descriptor) ([]*layer, error) {
	layers := make([]*layer, len(descriptors))
	var mu sync.Mutex
	weight := 0
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxScans)
	for i, d := range descriptors {
		group.Go(func() error {
			l, err := f.layer(ctx, puller, ref, d)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			if weight += l.weight; weight > maxIndex {
				return errTooManyFiles
			}
			layers[len(layers)-1-i] = l
			return nil
		})
	}
	return layers, group.Wait()
}

func (f *Fetcher) layer(ctx context.Context, puller *remote.Puller, ref name.Reference, d v1.Descriptor) (*layer, error) {
	digest := d.Digest.String()
	s := f.join(digest, nil)
	if s == nil {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		select {
		case f.slots <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		mine := &scan{done: make(chan struct{})}
		if s = f.join(digest, mine); s == mine {
			go f.read(context.WithoutCancel(ctx), mine, puller, ref, d)
		} else {
			<-f.slots
		}
	}
	select {
	case <-s.done:
		return s.layer, s.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// join returns the finished or running scan of a layer. If there is none it registers and returns next, which may be nil.
func (f *Fetcher) join(digest string, next *scan) *scan {
	f.mu.Lock()
	defer f.mu.Unlock()
	if l, ok := f.layers.get(digest); ok {
		s := &scan{done: make(chan struct{}), layer: l}
		close(s.done)
		return s
	}
	if s, ok := f.scans[digest]; ok {
		return s
	}
	if next != nil {
		f.scans[digest] = next
	}
	return next
}

// read runs a scan that holds a slot.
func (f *Fetcher) read(ctx context.Context, s *scan, puller *remote.Puller, ref name.Reference, d v1.Descriptor) {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, bodyLimit{}, d.Size), scanTimeout)
	defer cancel()
	if f.OnScan != nil {
		f.OnScan(ref.String(), d.Size)
	}
	digest := d.Digest.String()
	var blob io.ReadCloser
	if blob, s.err = openBlob(ctx, puller, ref.Context().Digest(digest)); s.err == nil {
		s.layer, s.err = scanLayer(newStallGuard(blob, cancel), maxUnpacked)
		blob.Close()
	}
	if s.err != nil && ctx.Err() != nil {
		s.err = errTooSlow
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	if s.err == nil {
		f.layers.put(digest, s.layer, s.layer.weight)
	}
	delete(f.scans, digest)
	close(s.done)
	<-f.slots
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
