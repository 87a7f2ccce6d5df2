package migrate

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// requiredPrograms are those that the scripts run.
var requiredPrograms = []string{"sh", "cat", "grep", "mkdir", "mv", "rm", "sed"}

// Base is the image that a migration builds on, for each of its Linux platforms.
type Base struct{ images []baseImage }

type baseImage struct {
	image  v1.Image
	config *v1.ConfigFile
}

// PullBase reads a base from its registry.
func PullBase(reference name.Reference, options ...remote.Option) (*Base, error) {
	descriptor, err := remote.Get(reference, options...)
	if err != nil {
		return nil, err
	}
	if !descriptor.MediaType.IsIndex() {
		image, err := descriptor.Image()
		if err != nil {
			return nil, err
		}
		return newBase([]v1.Image{image})
	}
	index, err := descriptor.ImageIndex()
	if err != nil {
		return nil, err
	}
	images, err := imagesOf(index)
	if err != nil {
		return nil, err
	}
	return newBase(images)
}

// OpenBase reads a base from an archive. scratch is an empty directory that must last as long as the Base is used.
func OpenBase(file, scratch string) (*Base, error) {
	images, err := readArchive(file, scratch)
	if err != nil {
		return nil, err
	}
	return newBase(images)
}

// Platforms returns the base's platforms, such as linux/amd64.
func (b *Base) Platforms() []string {
	var platforms []string
	for _, image := range b.images {
		platforms = append(platforms, image.config.Platform().String())
	}
	return platforms
}

// imagesOf returns the images in an index, and in the indexes that it holds.
func imagesOf(index v1.ImageIndex) ([]v1.Image, error) {
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	var images []v1.Image
	for _, d := range manifest.Manifests {
		if d.Platform != nil && d.Platform.OS != "linux" {
			continue
		}
		found, err := imagesAt(index, d)
		// An archive may list platforms that were not saved in it.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		images = append(images, found...)
	}
	return images, nil
}

func imagesAt(index v1.ImageIndex, d v1.Descriptor) ([]v1.Image, error) {
	if d.MediaType.IsIndex() {
		inner, err := index.ImageIndex(d.Digest)
		if err != nil {
			return nil, err
		}
		return imagesOf(inner)
	}
	image, err := index.Image(d.Digest)
	if err != nil {
		return nil, err
	}
	if _, err := image.RawManifest(); err != nil {
		return nil, err
	}
	return []v1.Image{image}, nil
}

func newBase(images []v1.Image) (*Base, error) {
	var base Base
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		if config.OS != "linux" {
			continue
		}
		if platform := config.Platform().String(); slices.Contains(base.Platforms(), platform) {
			return nil, fmt.Errorf("it holds several images for %s; give one", platform)
		}
		base.images = append(base.images, baseImage{image, config})
	}
	if len(base.images) == 0 {
		return nil, errors.New("it holds no image for Linux")
	}
	// A pipeline that cannot start would leave the destination without the dependencies.
	if err := checkPrograms(base.images[0].image); err != nil {
		return nil, err
	}
	return &base, nil
}

func checkPrograms(image v1.Image) error {
	files := mutate.Extract(image)
	defer files.Close()
	missing := slices.Clone(requiredPrograms)
	r := tar.NewReader(files)
	for len(missing) > 0 {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("it lacks the programs %s; busybox and alpine have them", strings.Join(missing, ", "))
		}
		if err != nil {
			return err
		}
		if dir, file := path.Split(header.Name); path.Base(dir) == "bin" {
			missing = slices.DeleteFunc(missing, func(program string) bool { return program == file })
		}
	}
	return nil
}
