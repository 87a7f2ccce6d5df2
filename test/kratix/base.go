package kratix

import (
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// BasePrograms are what a migration's base image must have.
var BasePrograms = []string{"sh", "cat", "grep", "mkdir", "mv", "rm", "sed"}

// Base returns a base image for a migration. busybox is that program, and may be empty if the image is never run.
func Base(architecture string, busybox []byte) (v1.Image, error) {
	files := Files{"/bin/busybox": string(busybox)}
	for _, program := range BasePrograms {
		files["/bin/"+program] = "-> busybox"
	}
	layer, err := files.layer()
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Env: []string{"PATH=/bin"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

// SaveBase writes Base for this machine to a file, as docker save does.
func SaveBase(file string, busybox []byte) error {
	image, err := Base(runtime.GOARCH, busybox)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(file, name.MustParseReference("localhost/busybox:test"), image)
}
