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
	"github.com/inlay-k8s/inlay/test/python"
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
			tests[block[1]](t, recipe{manifest: save(t, block[2]), files: config.Spec.Files})
		})
	}
}

type recipe struct {
	// manifest is a path.
	manifest string
	files    map[string]v1alpha1.File
}

// render returns a file as the workload in args gets it.
func (r recipe) render(t *testing.T, file string, args ...string) string {
	t.Helper()
	return run(t, inlay, append([]string{"render", "-f", r.manifest, "--file", file}, args...)...)
}

// check writes content to path, and runs a check command on it. The command must refuse a damaged copy too.
func check(t *testing.T, program string, command []string, path, content string) {
	t.Helper()
	program = filepath.Join(filepath.Dir(program), command[0])
	must.Do(t, os.WriteFile(path, []byte(content+"\nno_such_setting: 1;\n"), 0o600))
	if exec.CommandContext(t.Context(), program, command[1:]...).Run() == nil {
		t.Error("the check accepts a damaged file")
	}
	must.Do(t, os.WriteFile(path, []byte(content), 0o600))
	run(t, program, command[1:]...)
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
	content := r.render(t, "prom", "-f", "testdata/prometheus.yaml")
	file, path := r.files["prom"], save(t, content)
	file.Check[slices.Index(file.Check, file.Path)] = path
	check(t, promtool, file.Check, path, content)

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
	dir := t.TempDir()
	inImage := r.files["main"].Path + "=" + save(t, strings.ReplaceAll(string(base), "DIR", dir))
	input := []string{"-f", "testdata/nginx.yaml", "--base", inImage}
	for _, file := range []string{"main", "uploads"} {
		command := slices.Concat(r.files[file].Check, []string{"-c", filepath.Join(dir, "main.conf")})
		check(t, nginx, command, filepath.Join(dir, file+".conf"), r.render(t, file, input...))
	}
	loaded := run(t, nginx, "-T", "-c", filepath.Join(dir, "main.conf"))
	wantTexts(t, loaded, "client_max_body_size 50m;", "keepalive_timeout  15;")

	pod := run(t, inlay, "inject", "-f", r.manifest, "-f", "testdata/nginx.yaml")
	wantTexts(t, pod, "name: inlay-render-nginx", "name: inlay-reload")
}

func testRedis(t *testing.T, r recipe) {
	program := readers.Find(t, "/usr/bin/redis-server", "redis-server")
	path := save(t, r.render(t, "redis", "-f", "testdata/redis.yaml"))
	server := exec.CommandContext(t.Context(), program, path, "--port", "0", "--unixsocket", "socket")
	server.Dir = filepath.Dir(path)
	must.Do(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The end of the test kills it.

	for option, want := range map[string]string{
		"maxmemory": "104857600", "maxmemory-policy": "allkeys-lru", "appendonly": "no", "save": "",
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
	file, err := ini.Load([]byte(r.render(t, "grafana", "-f", "testdata/grafana.yaml")))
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
	bundle := r.render(t, "roots", "-f", "testdata/nginx.yaml", "-f", save(t, configMap),
		"--base", r.files["roots"].Path+"="+save(t, publicCA))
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
	input := []string{
		"-f", shareddata.Path(t, "openstack-helm/nova/workloads"), "-f", save(t, strings.Join(secrets, "---\n")),
		"--for", "deployment/nova-conductor", "--container", "nova-conductor",
	}
	content := r.render(t, "nova_conf", input...)
	values := oslo.Read(t, oslo.Generator(t, "nova"), []byte(content)).Values
	wantTexts(t, fmt.Sprintln(values["quota.instances"], values["DEFAULT.state_path"]), "50 /var/lib/nova\n")

	oslo.Require(t, "oslo_log")
	logging := save(t, r.render(t, "logging", input...))
	content = strings.ReplaceAll(content, r.files["logging"].Path, logging)
	wantTexts(t, python.Map[string](t, debugLog, save(t, content))[0], "DEBUG nova.test", "it works")
}

// debugLog sets logging up as a service does, and returns what one debug message prints.
const debugLog = `
import contextlib, io
from oslo_config import cfg
from oslo_log import log

def f(path):
    log.register_options(cfg.CONF)
    cfg.CONF(["--config-file", path])
    with contextlib.redirect_stdout(io.StringIO()) as out:
        log.setup(cfg.CONF, "nova")
        log.getLogger("nova.test").debug("it works")
    return out.getvalue()`
