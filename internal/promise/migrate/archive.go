package migrate

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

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

	w := tar.NewWriter(out)
	err = walkFiles(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, content []byte) error {
		return addFile(w, path, 0o644, content)
	})
	if err != nil {
		return err
	}
	return w.Close()
}

// readArchive returns the images in an OCI or Docker archive. They are read from scratch, an empty directory.
func readArchive(file, scratch string) ([]v1.Image, error) {
	if err := unpack(file, scratch); err != nil {
		return nil, err
	}
	index, err := layout.ImageIndexFromPath(scratch)
	if err == nil {
		return imagesOf(index)
	}
	image, err := tarball.ImageFromPath(file, nil)
	if err != nil {
		return nil, fmt.Errorf("it is neither an OCI archive nor what `docker save` writes for one image: %w", err)
	}
	return []v1.Image{image}, nil
}

// unpack copies an archive's regular files into dir.
func unpack(file, dir string) error {
	archive, err := os.Open(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	r := tar.NewReader(archive)
	for {
		header, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("it is not a whole, uncompressed tar file: %w", err)
		case header.Typeflag != tar.TypeReg:
			continue
		}
		if err := copyInto(root, header.Name, r); err != nil {
			return err
		}
	}
}

func copyInto(root *os.Root, name string, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
