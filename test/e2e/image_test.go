//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/programs"
)

// loadImage puts an image on the node that holds busybox and, as /bin/NAME, the main package pkg
// of the checkout, and any other layers. It returns the image's name.
func loadImage(t *testing.T, pkg, command string, others ...v1.Layer) string {
	t.Helper()
	dir := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", filepath.Join(dir, command), pkg)
	build.Dir, build.Env = inCheckout("."), append(os.Environ(), "CGO_ENABLED=0")
	_, err := programs.Output(build)
	must.Do(t, err)
	program, err := os.ReadFile(filepath.Join(dir, command))
	must.Do(t, err)

	config := v1.Config{Env: []string{"PATH=/bin"}, Cmd: []string{command}}
	layers := []v1.Layer{busyboxLayer(t), kratix.Files{"bin/" + command: string(program)}.Layer(t)}
	return loadLayers(t, command, config, append(layers, others...)...)
}

func busyboxLayer(t *testing.T) v1.Layer {
	t.Helper()
	layer, err := tarball.LayerFromFile(filepath.Join(os.Getenv("NODE_CLUSTER"), "image", "layer.tar"))
	must.Do(t, err)
	return layer
}

// loadLayers puts an image of layers on the node, and returns its name.
func loadLayers(t *testing.T, repository string, config v1.Config, layers ...v1.Layer) string {
	t.Helper()
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"}, Config: config,
	})
	must.Do(t, err)
	image, err = mutate.AppendLayers(image, layers...)
	must.Do(t, err)
	tag, err := name.NewTag("localhost/" + repository + ":test")
	must.Do(t, err)
	archive := filepath.Join(t.TempDir(), "image.tar")
	must.Do(t, tarball.WriteToFile(archive, tag, image))
	must.Do(t, nodeCluster(t.Context(), "load", archive))
	return tag.String()
}
