package chart

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

var (
	chart      = filepath.Join(shareddata.Root(), "charts", "inlay")
	everything = []string{"--values", filepath.Join(chart, "ci", "lint-values.yaml")}
)

func template(t *testing.T, args ...string) (string, error) {
	t.Helper()
	helm, err := programs.Find(t.Context(), "helm")
	must.Do(t, err)
	args = append([]string{"template", "inlay", chart, "--namespace", "inlay-system", "--no-hooks"}, args...)
	return programs.Output(exec.CommandContext(t.Context(), helm, args...))
}

func rendered(t *testing.T, args ...string) string {
	t.Helper()
	out, err := template(t, args...)
	must.Do(t, err)
	return out
}

func TestOutputDependsOnValuesAlone(t *testing.T) {
	for _, values := range [][]string{nil, everything} {
		first := rendered(t, values...)
		withCertManager := []string{"--api-versions", "cert-manager.io/v1,cert-manager.io/v1/Certificate"}
		later := rendered(t, slices.Concat(values, withCertManager, []string{"--is-upgrade"})...)
		if diff := cmp.Diff(first, later); diff != "" {
			t.Error(diff)
		}
		if strings.Contains(first, "caBundle") {
			t.Error("a caBundle is rendered")
		}
	}
}

func TestBadValues(t *testing.T) {
	for set, want := range map[string]string{
		"replica=3":                         "'replica' not allowed",
		"image.repo=x":                      "'repo' not allowed",
		"promises.mode=enforce":             "/promises/mode",
		"webhook.port=443":                  "/webhook/port",
		"namespaces={Open_Stack}":           "/namespaces/0",
		"resources.limits.memory=1e9":       "/resources/limits/memory",
		"namespaces={inlay-system}":         "namespaces: remove inlay-system",
		"metrics.port=9443":                 "must differ",
		"certificates.mode=Secret":          "need each other",
		"certificates.secretName=x":         "need each other",
		"certificates.issuer.name=x":        "needs certificates.mode=CertManager",
		"certificates.privateKey.size=2048": "the sizes of an ECDSA key are [256 384 521]",
		"podConfigs.enabled=false,zuul.enabled=false,promises.enabled=false": "all switched off",
	} {
		if _, err := template(t, "--set", set); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--set %s: got %v, want %q", set, err, want)
		}
	}
}

func TestValuesReachTheOutput(t *testing.T) {
	pinnedImage := "image.repository=registry.example.org/inlay,image.tag=v1,image.digest=sha256:" +
		strings.Repeat("0", 64)
	for set, want := range map[string]string{
		"resources.limits.memory=2Gi":  "value: 1843MiB",
		"replicas=3":                   "value: 460MiB",
		"promises.registries=null":     "--promises-registries=none",
		"webhook.clientCAConfigMap=ca": "mountPath: /etc/inlay/client-ca",
		"priorityClassName=high":       `priorityClassName: "high"`,
		pinnedImage:                    "--agent-image=registry.example.org/inlay:v1@sha256:00",
	} {
		if !strings.Contains(rendered(t, "--set", set), want) {
			t.Errorf("--set %s does not give %q", set, want)
		}
	}
}

func TestAKSIsToldToLeaveTheWebhooksAlone(t *testing.T) {
	objects, err := kube.Decode(rendered(t))
	must.Do(t, err)
	var got []string
	for _, obj := range objects {
		if obj.GetAnnotations()["admissions.enforcer/disabled"] == "true" {
			got = append(got, obj.GetKind())
		}
	}
	if diff := cmp.Diff([]string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestListedNamespacesGetRoles(t *testing.T) {
	objects, err := kube.Decode(rendered(t, everything...))
	must.Do(t, err)
	var got []string
	for _, obj := range objects {
		rules, err := json.Marshal(obj.Object["rules"])
		must.Do(t, err)
		if strings.Contains(string(rules), `"secrets"`) {
			got = append(got, obj.GetKind()+" in "+obj.GetNamespace())
		}
	}
	if diff := cmp.Diff([]string{"Role in inlay-system", "Role in openstack", "Role in zuul"}, got); diff != "" {
		t.Errorf("roles that name Secrets:\n%s", diff)
	}
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("promtool"); err != nil {
		shareddata.Skip(t, "needs promtool, from the prometheus package")
	}
	if out, err := exec.CommandContext(t.Context(), "promtool", args...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestAlerts(t *testing.T) {
	promtool(t, "test", "rules", "testdata/alerts.yaml")
}

func TestDashboardQueriesParse(t *testing.T) {
	objects, err := kube.Decode(rendered(t, append(everything, "--show-only", "templates/monitoring.yaml")...))
	must.Do(t, err)
	var dashboard struct {
		Panels []struct {
			Targets []struct {
				Expr string `json:"expr"`
			} `json:"targets"`
		} `json:"panels"`
	}
	for _, obj := range objects {
		if obj.GetKind() == "ConfigMap" {
			must.Do(t, json.Unmarshal([]byte(obj.Object["data"].(map[string]any)["inlay-dashboard.json"].(string)), &dashboard))
		}
	}
	if len(dashboard.Panels) == 0 {
		t.Fatal("the dashboard has no panels")
	}
	var rules []map[string]string
	for _, panel := range dashboard.Panels {
		query := strings.ReplaceAll(panel.Targets[0].Expr, "$__rate_interval", "5m")
		rules = append(rules, map[string]string{"record": "panel", "expr": query})
	}
	data, err := yaml.Marshal(map[string]any{"groups": []any{map[string]any{"name": "dashboard", "rules": rules}}})
	must.Do(t, err)
	file := filepath.Join(t.TempDir(), "rules.yaml")
	must.Do(t, os.WriteFile(file, data, 0o600))
	promtool(t, "check", "rules", "--lint=none", file)
}
