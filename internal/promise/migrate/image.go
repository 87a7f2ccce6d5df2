package migrate

import (
	"archive/tar"
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// dependenciesInImage is where the image holds the manifests. A derived image may replace the file.
const dependenciesInImage = "/dependencies.yaml"

// Image returns the image, for amd64 and arm64, that writes dependencies to the old path.
// The same dependencies always give the same digest.
func Image(dependencies []byte) (v1.ImageIndex, error) {
	data, err := oneFile(dependenciesInImage, 0o444, dependencies)
	if err != nil {
		return nil, err
	}
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, architecture := range slices.Sorted(maps.Keys(processors)) {
		program, err := oneFile(evidence.Emitter, 0o555, emitter(processors[architecture], dependenciesInImage, evidence.StaticFile))
		if err != nil {
			return nil, err
		}
		base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
		image, err := mutate.ConfigFile(base, &v1.ConfigFile{
			OS: "linux", Architecture: architecture, RootFS: v1.RootFS{Type: "layers"},
			Config: v1.Config{Entrypoint: []string{evidence.Emitter}, User: "65532:65532"},
		})
		if err != nil {
			return nil, err
		}
		if image, err = mutate.AppendLayers(image, program, data); err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}},
		})
	}
	return index, nil
}

func oneFile(path string, mode int64, content []byte) (v1.Layer, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := addFile(w, strings.TrimPrefix(path, "/"), mode, content); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer))
}

func addFile(w *tar.Writer, name string, mode int64, content []byte) error {
	if err := w.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}); err != nil {
		return err
	}
	_, err := w.Write(content)
	return err
}

// WriteArchive writes an image as an OCI archive, under a name that containerd gives it on import.
func WriteArchive(out io.Writer, tag name.Tag, index v1.ImageIndex) error {
	dir, err := os.MkdirTemp("", "inlay-image")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	oci, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	// containerd knows the default registry by its name without "index.".
	fullName := tag.Name()
	if tag.RegistryStr() == name.DefaultRegistry {
		fullName = strings.TrimPrefix(fullName, "index.")
	}
	names := map[string]string{"io.containerd.image.name": fullName, "org.opencontainers.image.ref.name": tag.TagStr()}
	if err := oci.AppendIndex(index, layout.WithAnnotations(names)); err != nil {
		return err
	}

	w, files := tar.NewWriter(out), os.DirFS(dir)
	err = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		return addFile(w, path, 0o644, content)
	})
	if err != nil {
		return err
	}
	return w.Close()
}
