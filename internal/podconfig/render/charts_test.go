package render

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/test/readers"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

// changedLines returns the lines between those that both texts start and end with.
func changedLines(before, after []byte) (removed, added string) {
	a, b := strings.Split(string(before), "\n"), strings.Split(string(after), "\n")
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return strings.Join(a, "\n"), strings.Join(b, "\n")
}

func TestOneChangeToEachChartFile(t *testing.T) {
	t.Parallel()
	type change struct{ conf, removed, added string }
	changes := map[string]change{
		"Corefile":         {`edits: [{replace: cache 30, with: cache 60}]`, "    cache 30", "    cache 60"},
		"alertmanager.yml": {`route: {group_wait: 1m}`, "  group_wait: 10s", `  group_wait: "1m"`},
		"fluent-bit.conf":  {`edits: [{after: Flush 1, insert: "    Grace 5"}]`, "", "    Grace 5"},
		"haproxy.cfg": {`edits: [{replace: maxconn 1024, with: maxconn 512}]`, "  maxconn 1024",
			"  maxconn 512"},
		"loki.yaml": {`auth_enabled: true`, "auth_enabled: false", "auth_enabled: true"},
		"my.cnf": {`mysqld: {max-allowed-packet: 1G}`, "max_allowed_packet=16M",
			"max-allowed-packet = 1G"},
		"nginx.conf": {`edits: [{after: "http {", insert: "  gzip on;"}]`, "", "  gzip on;"},
		"otel-collector.yaml": {`processors: {memory_limiter: {limit_percentage: 70}}`, "    limit_percentage: 80",
			"    limit_percentage: 70"},
		"prometheus.yml": {`global: {scrape_interval: 30s}`, "  scrape_interval: 1m", `  scrape_interval: "30s"`},
		"rabbitmq.conf": {`prometheus: {tcp: {port: 1}}`, "prometheus.tcp.port = 9419",
			"prometheus.tcp.port = 1"},
		"redis.conf":        {`appendonly: false`, "appendonly yes", "appendonly no"},
		"server.properties": {`log.dir: /data`, "log.dir=/bitnami/kafka/data", "log.dir=/data"},
	}
	files, err := os.ReadDir(shareddata.Path(t, "charts"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			want, base := changes[file.Name()], shareddata.Read(t, "charts/"+file.Name())
			result := mustRender(t, Input{Path: file.Name(), Base: base, Layers: layers(cmp.Or(want.conf,
				"none: listed"))})
			removed, added := changedLines(base, result.Content)
			if removed != want.removed || added != want.added || len(result.Findings) > 0 {
				t.Errorf("%q became %q, with %v; want %+v", removed, added, result.Findings, want)
			}
			checkWithProgram(t, file.Name(), result.Content)
		})
	}
}

// checkWithProgram has the program that reads a chart's file check it, where Debian has one.
func checkWithProgram(t *testing.T, name string, content []byte) {
	t.Helper()
	dir := t.TempDir()
	var command []string
	switch name {
	case "prometheus.yml":
		command = []string{readers.Find(t, "/usr/bin/promtool", "prometheus"), "check", "config", "--syntax-only"}
		// Debian builds it without Kubernetes discovery.
		var jobs []string
		for i := range strings.Count(string(content), "job_name:") {
			jobs = append(jobs, fmt.Sprintf(`"%d": {kubernetes_sd_configs: {unset: true}}`, i))
		}
		edit := layers(`scrape_configs: {editList: {key: "#", change: {` + strings.Join(jobs, ", ") + `}}}`)
		content = mustRender(t, Input{Path: name, Base: content, Layers: edit}).Content
	case "haproxy.cfg":
		command = []string{readers.Find(t, "/usr/sbin/haproxy", "haproxy"), "-c", "-f"}
	case "nginx.conf":
		command = []string{readers.Find(t, "/usr/sbin/nginx", "nginx"), "-t", "-e", "stderr", "-c"}
		// Even a check looks names up, opens sockets and makes files, so the chart's are swapped for our own.
		content = []byte(strings.NewReplacer(
			"kube-dns.kube-system.svc.cluster.local", "127.0.0.1", " 8080;", " unix:"+dir+"/s;",
			" /tmp/", " "+dir+"/", "/dev/stderr", dir+"/log",
		).Replace(string(content)))
	default:
		return
	}
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), command[0], append(command[1:], path)...).CombinedOutput()
	if err != nil {
		t.Errorf("%s: %v\n%s", command[0], err, output)
	}
}

// TestEachOptionOfOpenStackFiles sets every option of each line-based file, one at a time, and adds a key to
// the others.
func TestEachOptionOfOpenStackFiles(t *testing.T) {
	t.Parallel()
	root := shareddata.Path(t, "openstack-helm")
	files, _ := filepath.Glob(root + "/*/etc/*")
	dropIns, _ := filepath.Glob(root + "/*/etc/*.d/*")
	files = slices.DeleteFunc(append(files, dropIns...), func(path string) bool {
		return strings.HasSuffix(path,
			".d")
	})
	options := 0
	for _, path := range files {
		base := shareddata.Read(t, "openstack-helm"+strings.TrimPrefix(path, root))
		// An unknown base turns off the checks of the file as a whole, which one changed value may fail.
		in := Input{Path: path, Format: formatOf(filepath.Base(path)), Base: base, BaseUnknown: true}
		if in.Format == v1alpha1.FormatINI {
			in.Format = INIFormat(path, base)
		}
		x, lineBased := fileFormats[in.Format].syntax.(*format.Dialect)
		if !lineBased {
			in.Layers = layers(`a: "role:a"`)
			if _, added := changedLines(base, mustRender(t, in).Content); !strings.Contains(added, "role:a") {
				t.Errorf("%s: the key was added as %q", path, added)
			}
			continue
		}
		for option := range x.ParseFile(base).Options() {
			options++
			value := cmp.Or(map[string]string{"level": "NOTSET", "keys": "root",
				"propagate": "7"}[option.Key], "changed")
			in.Layers = []Layer{{Conf: marshal(map[string]map[string]string{option.ID.Section: {option.Key: value}})}}
			removed, added := changedLines(base, mustRender(t, in).Content)
			if removed != format.TrimLineEnd(strings.Join(option.Lines, "")) || added != option.Key+" = "+value {
				t.Errorf("%s: setting %s changed %q to %q", path, option.ID, removed, added)
			}
		}
	}
	t.Logf("%d options of %d files", options, len(files))
	if options < 300 {
		t.Errorf("only %d options were found", options)
	}
}
