//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/test/must"
)

func TestExampleChartSetsAnOptionInARunningContainer(t *testing.T) {
	t.Parallel()
	ns, checkout := namespace(t), t.TempDir()
	for _, dir := range []string{"charts/inlay-config", "manifests/examples/helm/nova"} {
		must.Do(t, os.CopyFS(filepath.Join(checkout, dir), os.DirFS(inCheckout(dir))))
	}
	chart := filepath.Join(checkout, "manifests/examples/helm/nova")
	helm(t, "dependency", "build", "--skip-refresh", chart)
	helm(t, "install", "nova", chart, "--namespace", ns, "--set", "image="+busyboxImage, "--set",
		"conf.nova_conf.default.debug=true")

	pod := awaitPods(t, ns, "app.kubernetes.io/instance=nova", 1)[0]
	got := execIn(t, &pod, "nova", "cat", "/etc/nova/nova.conf")
	if want := "[DEFAULT]\ndebug = true\nstate_path = /var/lib/nova\n"; got != want {
		t.Errorf("the container has %q, want %q", got, want)
	}
}

func TestExampleGivesEveryFileToAnImageThatHasNone(t *testing.T) {
	t.Parallel()
	ns := namespace(t)
	manifests, err := os.ReadFile(inCheckout("manifests/examples/every-file/service.yaml"))
	must.Do(t, err)
	apply(t, ns, strings.ReplaceAll(string(manifests), "busybox:stable", busyboxImage))

	// The container runs at all only because its start script is one of the files.
	pod := awaitPods(t, ns, "application=widget", 1)[0]
	for path, want := range map[string]string{
		"/etc/widget/widget.conf":      "connection = mysql+pymysql://widget:change-me@mariadb/widget",
		"/etc/widget/api-paste.ini":    "pipeline = request_id api",
		"/etc/widget/logging.conf":     "format = %(asctime)s",
		"/etc/widget/policy.yaml":      `"widget:delete": "!"`,
		"/etc/widget/uwsgi.ini":        "processes = 2",
		"/etc/widget/vendor_data.json": `"ntp.example.org"`,
		"/etc/widget/signing.key":      "\x00\x01\x02\x03\xfc\xfd\xfe\xff",
		"/etc/openstack/clouds.yaml":   "change-me",
	} {
		if got := execIn(t, &pod, "widget", "cat", path); !strings.Contains(got, want) {
			t.Errorf("%s is %q, want it to hold %q", path, got, want)
		}
	}
	if got := execIn(t, &pod, "widget", "stat", "-c", "%a %u", "/etc/widget/widget.conf"); got != "440 42424\n" {
		t.Errorf("widget.conf has mode and owner %q", got)
	}
}
