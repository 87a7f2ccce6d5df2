package recipes

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/ini.v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/nova"
	"github.com/inlay-k8s/inlay/test/oslo"
	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/readers"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

var inlay string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "inlay-recipes-")
	if err != nil {
		log.Fatal(err)
	}
	inlay, err = programs.Build(context.Background(), "./cmd/inlay", dir)
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	_ = os.RemoveAll(dir) // It is a temporary directory.
}

var tests = map[string]func(*testing.T, recipe){
	"prometheus.yaml": testPrometheus,
	"nginx.yaml":      testNginx,
	"redis.yaml":      testRedis,
	"grafana.yaml":    testGrafana,
	"ca.yaml":         testCABundle,
	"nova.yaml":       testNova,
}

func TestRecipes(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(shareddata.Root(), "docs", "recipes.md"))
	must.Do(t, err)
	blocks := regexp.MustCompile("(?ms)^```yaml title=\"(.*?)\"\n(.*?)^```$").FindAllStringSubmatch(string(page), -1)
	if len(blocks) != len(tests) {
		t.Errorf("the page has %d recipes, and there are tests for %d", len(blocks), len(tests))
	}
	for _, block := range blocks {
		t.Run(block[1], func(t *testing.T) {
			t.Parallel()
			var config v1alpha1.PodConfig
			must.Do(t, yaml.UnmarshalStrict([]byte(block[2]), &config))
			r := recipe{manifest: save(t, block[2])}
			for _, file := range config.Spec.Files {
				r.file = file
			}
			tests[block[1]](t, r)
		})
	}
}

// recipe is a PodConfig that has one file.
type recipe struct {
	// manifest is a path.
	manifest string
	file     v1alpha1.File
}

// render returns the file as the workload in args gets it.
func (r recipe) render(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, inlay, append([]string{"render", "-f", r.manifest, "--file", r.file.Path}, args...)...)
}

// check runs the recipe's own check command on content, which it must accept, and on a damaged copy.
func (r recipe) check(t *testing.T, program, content string) {
	t.Helper()
	command := func(content string) *exec.Cmd {
		args := slices.Clone(r.file.Check[1:])
		args[slices.Index(args, r.file.Path)] = save(t, content)
		return exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(program), r.file.Check[0]), args...)
	}
	_, err := programs.Output(command(content))
	must.Do(t, err)
	if command(content+"\nno_such_setting: 1;\n").Run() == nil {
		t.Error("the check accepts a damaged file")
	}
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	must.Do(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := programs.Output(exec.CommandContext(t.Context(), program, args...))
	must.Do(t, err)
	return out
}

func wantTexts(t *testing.T, got string, texts ...string) {
	t.Helper()
	kube.Space{T: t}.Holds(got, texts...)
}

func testPrometheus(t *testing.T, r recipe) {
	promtool := readers.Find(t, "/usr/bin/promtool", "prometheus")
	content := r.render(t, "-f", "testdata/prometheus.yaml")
	r.check(t, promtool, content)

	var config struct {
		Jobs []struct {
			Name     string `json:"job_name"`
			Interval string `json:"scrape_interval"`
		} `json:"scrape_configs"`
	}
	must.Do(t, yaml.Unmarshal([]byte(content), &config))
	wantTexts(t, fmt.Sprint(config.Jobs), "[{kubernetes-nodes 5m} {prometheus } {db }]")

	pod := run(t, inlay, "inject", "-f", r.manifest, "-f", "testdata/prometheus.yaml")
	wantTexts(t, pod, "--storage.tsdb.retention.time=30d")
}

func testNginx(t *testing.T, r recipe) {
	nginx := readers.Find(t, "/usr/sbin/nginx", "nginx")
	base, err := os.ReadFile("testdata/nginx.conf")
	must.Do(t, err)
	inImage := save(t, strings.ReplaceAll(string(base), "DIR", t.TempDir()))
	content := r.render(t, "-f", "testdata/nginx.yaml", "--base", r.file.Path+"="+inImage)
	r.check(t, nginx, content)
	wantTexts(t, content, "http {\n    client_max_body_size 50m;\n", "keepalive_timeout  15;")
}

func testRedis(t *testing.T, r recipe) {
	program := readers.Find(t, "/usr/bin/redis-server", "redis-server")
	path := save(t, r.render(t, "-f", "testdata/redis.yaml"))
	server := exec.CommandContext(t.Context(), program, path, "--port", "0", "--unixsocket", "socket")
	server.Dir = filepath.Dir(path)
	must.Do(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The end of the test kills it.

	for option, want := range map[string]string{
		"maxmemory": "268435456", "maxmemory-policy": "allkeys-lru", "appendonly": "no", "save": "",
	} {
		var got string
		kube.Eventually(t, func() (err error) {
			client := exec.CommandContext(t.Context(), "redis-cli", "-s", "socket", "config", "get", option)
			client.Dir = server.Dir
			got, err = programs.Output(client)
			return err
		})
		wantTexts(t, got, option+"\n"+want+"\n")
	}
}

// Neither Debian nor conda-forge has Grafana, so its parser, go-ini, reads the file.
func testGrafana(t *testing.T, r recipe) {
	file, err := ini.Load([]byte(r.render(t, "-f", "testdata/grafana.yaml")))
	must.Do(t, err)
	wantTexts(t, fmt.Sprint(file.Section("log").KeysHash(), file.Section("smtp").KeysHash()),
		"map[mode:console] map[enabled:true host:mail.example.org:587 password:one#two;three user:grafana]")
}

func testCABundle(t *testing.T, r recipe) {
	openssl := readers.Find(t, "/usr/bin/openssl", "openssl")
	newCA := func(host string) (leaf, ca string) {
		chain, _, err := certutil.GenerateSelfSignedCertKey(host, nil, nil)
		must.Do(t, err)
		second := strings.LastIndex(string(chain), "-----BEGIN")
		return save(t, string(chain[:second])), string(chain[second:])
	}
	publicLeaf, publicCA := newCA("public.example.org")
	corpLeaf, corpCA := newCA("corp.example.org")
	configMap := fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: corp-ca}, data: {ca.crt: %q}}", corpCA)
	bundle := r.render(t, "-f", "testdata/nginx.yaml", "-f", save(t, configMap),
		"--base", r.file.Path+"="+save(t, publicCA))
	run(t, openssl, "verify", "-no-CApath", "-no-CAstore", "-CAfile", save(t, bundle), publicLeaf, corpLeaf)
}

func testNova(t *testing.T, r recipe) {
	var secrets []string
	for _, secret := range nova.Secrets(t, "") {
		secret.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}
		manifest, err := yaml.Marshal(secret)
		must.Do(t, err)
		secrets = append(secrets, string(manifest))
	}
	workloads := shareddata.Path(t, "openstack-helm/nova/workloads")
	content := r.render(t, "-f", workloads, "-f", save(t, strings.Join(secrets, "---\n")),
		"--for", "deployment/nova-conductor", "--container", "nova-conductor")
	values := oslo.Read(t, oslo.Generator(t, "nova"), []byte(content)).Values
	got := fmt.Sprintln(values["DEFAULT.debug"], values["quota.instances"], values["DEFAULT.state_path"])
	wantTexts(t, got, "true 50 /var/lib/nova\n")
}
