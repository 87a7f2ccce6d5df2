package image

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

const (
	// maxSize bounds an image's layers together, as the registry stores them.
	maxSize = 2 << 30
	// maxUnpacked bounds one layer, unpacked.
	maxUnpacked = 8 << 30
	// maxLayers is twice what an overlay file system usually mounts.
	maxLayers = 256
	// maxScans is how many layers are read at once. It bounds the memory and CPU that scans take.
	maxScans = 2
	// scanTimeout bounds the reading of one layer.
	scanTimeout = 10 * time.Minute
)

// Request names an image.
type Request struct {
	Reference string
	// Architecture chooses from a multi-platform index. The default is this machine's.
	Architecture string
	Credentials  []Credential
}

// Options are the settings of a Fetcher.
type Options struct {
	Hosts Hosts
	// Keychain, if set, is tried after a request's own credentials.
	Keychain authn.Keychain
	// OnScan, if set, is called as each layer that is not in the cache starts to be read.
	OnScan func(size int64)
}

// Fetcher reads images from registries, and caches them by digest. It is safe for concurrent use.
type Fetcher struct {
	options   Options
	transport http.RoundTripper
	configs   *cache[Config]
	layers    *cache[*layer]
	slots     *semaphore.Weighted
	scans     singleflight.Group
}

// NewFetcher returns a Fetcher with an empty cache.
func NewFetcher(o Options) *Fetcher {
	return &Fetcher{
		options:   o,
		transport: newTransport(),
		configs:   newCache[Config](512 << 10),
		layers:    newCache[*layer](maxIndex + 512<<10),
		slots:     semaphore.NewWeighted(maxScans),
	}
}

// Fetch returns an image. The registry is always asked what the reference means now, and that the caller may pull it.
// Fetch returns when ctx ends, but a layer that is being read is finished and cached, so that the next call gets
// further.
func (f *Fetcher) Fetch(ctx context.Context, req Request) (*Image, error) {
	im, err := f.fetch(ctx, req)
	return im, withoutBody(err)
}

func (f *Fetcher) fetch(ctx context.Context, req Request) (*Image, error) {
	ref, err := name.ParseReference(req.Reference)
	if err != nil {
		return nil, errors.New("its name is not a valid image reference")
	}
	if !f.options.Hosts.Allows(ref.Context().RegistryStr()) {
		return nil, errNotAllowed
	}
	puller, descriptor, err := f.logIn(ctx, ref, req.Credentials)
	if err != nil {
		return nil, err
	}
	manifest, err := choosePlatform(ctx, puller, ref.Context(), descriptor, req.Architecture)
	if err != nil {
		return nil, err
	}
	if err := checkSize(manifest); err != nil {
		return nil, err
	}
	config, err := f.config(ctx, puller, ref.Context().Digest(manifest.Config.Digest.String()))
	if err != nil {
		return nil, err
	}
	layers, err := f.allLayers(ctx, puller, ref.Context(), manifest.Layers)
	if err != nil {
		return nil, err
	}
	return &Image{Config: config, layers: layers}, nil
}

// logIn tries each credential that is meant for the repository in turn, as the kubelet does.
func (f *Fetcher) logIn(
	ctx context.Context, ref name.Reference, credentials []Credential,
) (*remote.Puller, *remote.Descriptor, error) {
	var logins []remote.Option
	for _, c := range credentials {
		if c.covers(ref.Context()) {
			logins = append(logins, remote.WithAuth(authn.FromConfig(c.login)))
		}
	}
	if f.options.Keychain != nil {
		logins = append(logins, remote.WithAuthFromKeychain(f.options.Keychain))
	} else {
		logins = append(logins, remote.WithAuth(authn.Anonymous))
	}
	for i := 0; ; i++ {
		puller, err := remote.NewPuller(logins[i], remote.WithTransport(f.transport), remote.WithUserAgent("inlay"),
			remote.WithRetryPredicate(func(error) bool { return false }), remote.WithRetryStatusCodes())
		if err != nil {
			return nil, nil, err
		}
		descriptor, err := puller.Get(ctx, ref)
		// A busy registry has not refused the login, and its answer to the next would hide that.
		status, answered := errors.AsType[statusError](withoutBody(err))
		if !answered || IsTemporary(status) || i == len(logins)-1 {
			return puller, descriptor, err
		}
	}
}

// choosePlatform descends from an index to the Linux image for the architecture, or failing that for any.
func choosePlatform(
	ctx context.Context, puller *remote.Puller, repo name.Repository, d *remote.Descriptor, architecture string,
) (*v1.Manifest, error) {
	architecture = cmp.Or(architecture, runtime.GOARCH)
	for depth := 0; d.MediaType.IsIndex() && depth < 4; depth++ {
		index, err := v1.ParseIndexManifest(bytes.NewReader(d.Manifest))
		if err != nil {
			return nil, err
		}
		linux := slices.DeleteFunc(index.Manifests, func(m v1.Descriptor) bool {
			return m.Platform != nil && m.Platform.OS != "linux"
		})
		if len(linux) == 0 {
			return nil, errors.New("it has no Linux platform")
		}
		best := max(0, slices.IndexFunc(linux, func(m v1.Descriptor) bool {
			return m.Platform != nil && m.Platform.Architecture == architecture
		}))
		d, err = puller.Get(ctx, repo.Digest(linux[best].Digest.String()))
		if err != nil {
			return nil, err
		}
	}
	if !d.MediaType.IsImage() {
		return nil, errors.New("it is not an OCI or Docker v2 image")
	}
	return v1.ParseManifest(bytes.NewReader(d.Manifest))
}

func checkSize(manifest *v1.Manifest) error {
	if len(manifest.Layers) > maxLayers {
		return fmt.Errorf("it has more than %d layers", maxLayers)
	}
	room := int64(maxSize)
	for _, l := range manifest.Layers {
		if l.Size < 0 || l.Size > room {
			return fmt.Errorf("it is larger than %d GiB", maxSize>>30)
		}
		room -= l.Size
	}
	return nil
}

func (f *Fetcher) config(ctx context.Context, puller *remote.Puller, digest name.Digest) (Config, error) {
	if config, ok := f.configs.get(digest.DigestStr()); ok {
		return config, nil
	}
	blob, err := openBlob(ctx, puller, digest)
	if err != nil {
		return Config{}, err
	}
	defer blob.Close()
	var file struct {
		Config Config `json:"config"`
	}
	if err := json.UnmarshalRead(blob, &file); err != nil {
		return Config{}, fmt.Errorf("reading its config: %w", err)
	}
	weight := len(file.Config.WorkingDir)
	for _, s := range slices.Concat(file.Config.Entrypoint, file.Config.Cmd, file.Config.Env) {
		weight += len(s) + 16
	}
	f.configs.put(digest.DigestStr(), file.Config, weight)
	return file.Config, nil
}

func openBlob(ctx context.Context, puller *remote.Puller, digest name.Digest) (io.ReadCloser, error) {
	blob, err := puller.Layer(ctx, digest)
	if err != nil {
		return nil, err
	}
	return blob.Compressed()
}
