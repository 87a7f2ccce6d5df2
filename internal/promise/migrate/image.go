package migrate

import (
	"archive/tar"
	"bytes"
	"embed"
	"io"
	"io/fs"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/inlay-k8s/inlay/internal/promise"
)

//go:embed scripts
var scripts embed.FS

// Image returns base, for each of its platforms, with the scripts and /dependencies.yaml added.
// The same base and dependencies always give the same digest.
func Image(base *Base, dependencies []byte) (v1.ImageIndex, error) {
	layer, err := newLayer(dependencies)
	if err != nil {
		return nil, err
	}
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, b := range base.images {
		image, err := b.with(layer)
		if err != nil {
			return nil, err
		}
		descriptor := v1.Descriptor{Platform: b.config.Platform()}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: descriptor})
	}
	return index, nil
}

// with returns an OCI image of the base's layers and one more. Of the base's config it keeps only the environment.
func (b baseImage) with(top v1.Layer) (v1.Image, error) {
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(image, &v1.ConfigFile{
		OS:           b.config.OS,
		Architecture: b.config.Architecture,
		Variant:      b.config.Variant,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{Cmd: []string{promise.WriteCommand}, Env: b.config.Config.Env, User: "65532:65532"},
	})
	if err != nil {
		return nil, err
	}
	layers, err := b.image.Layers()
	if err != nil {
		return nil, err
	}
	var additions []mutate.Addendum
	for _, layer := range append(layers, top) {
		mediaType, err := layer.MediaType()
		if err != nil {
			return nil, err
		}
		if mediaType == types.DockerLayer {
			mediaType = types.OCILayer // The bytes are the same.
		}
		additions = append(additions, mutate.Addendum{Layer: layer, MediaType: mediaType})
	}
	return mutate.Append(image, additions...)
}

func newLayer(dependencies []byte) (v1.Layer, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := addScripts(w); err != nil {
		return nil, err
	}
	if dependencies != nil {
		if err := addFile(w, "dependencies.yaml", 0o444, dependencies); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
}

func addScripts(w *tar.Writer) error {
	if err := w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "inlay/", Mode: 0o755}); err != nil {
		return err
	}
	return walkFiles(scripts, "scripts", func(_ string, entry fs.DirEntry, content []byte) error {
		return addFile(w, "inlay/"+entry.Name(), 0o555, content)
	})
}

func walkFiles(files fs.FS, root string, visit func(path string, entry fs.DirEntry, content []byte) error) error {
	return fs.WalkDir(files, root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		return visit(path, entry, content)
	})
}

func addFile(w *tar.Writer, name string, mode int64, content []byte) error {
	if err := w.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}); err != nil {
		return err
	}
	_, err := w.Write(content)
	return err
}
