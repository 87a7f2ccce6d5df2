package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// The compiler is left out, since a release's flags would have it build every dependency again.
const release = `
cp -R "$1"/{LICENSE,*.md,docs,charts,manifests,hack} .
go() { :; }
export -f go
hack/dist v1.2.3 '' "$2" registry.example.org:5000/inlay:v1.2.3 linux/amd64
tar -xzf dist/inlay_v1.2.3_linux_amd64.tar.gz
cd inlay_v1.2.3_linux_amd64
"$2" dependency build manifests/examples/helm/nova
"$2" template inlay charts/inlay | grep ' image: '
grep ' image: ' manifests/install.yaml
`

func TestAnArchiveStandsAlone(t *testing.T) {
	helm, err := programs.Find(t.Context(), "helm")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", release, "release", shareddata.Root(), helm)
	cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	output, err := cmd.CombinedOutput()
	images := strings.Count(string(output), " image: ")
	if err != nil ||
		strings.Count(string(output), "registry.example.org:5000/inlay:v1.2.3") != images {
		t.Fatalf("%v\n%s", err, output)
	}
	checkLinks(t, filepath.Join(cmd.Dir, "inlay_v1.2.3_linux_amd64"))
}
