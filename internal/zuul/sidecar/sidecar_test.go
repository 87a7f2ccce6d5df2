package sidecar_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

var image = plan.Image{Name: "localhost/inlay:dev"}

func config(t *testing.T, more string) *v1alpha1.ZuulTenantConfig {
	t.Helper()
	cfg := &v1alpha1.ZuulTenantConfig{}
	cfg.Name = "zuul"
	const base = `{selector: {matchLabels: {run: zuul}},
		git: {url: "https://example.org/config", secretRef: {name: git}}}`
	for _, text := range []string{base, "{" + more + "}"} {
		if err := yaml.UnmarshalStrict([]byte(text), &cfg.Spec); err != nil {
			t.Fatal(err)
		}
	}
	return cfg
}

func pod(t *testing.T, mounts string) *corev1.Pod {
	t.Helper()
	p := &corev1.Pod{}
	if err := yaml.UnmarshalStrict([]byte(`
containers:
  - name: logs
  - {name: scheduler, securityContext: {runAsUser: 1001, privileged: true}, volumeMounts: [`+mounts+`]}
volumes:
  - {name: data, persistentVolumeClaim: {claimName: data}}
  - {name: run, emptyDir: {}}
  - {name: secret, secret: {secretName: tenants}}
`), &p.Spec); err != nil {
		t.Fatal(err)
	}
	return p
}

func describe(mounts []corev1.VolumeMount) string {
	var parts []string
	for _, m := range mounts {
		part := strings.TrimSuffix(m.Name+"/"+m.SubPath, "/") + ":" + m.MountPath
		if m.ReadOnly {
			part += ":ro"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestLayouts(t *testing.T) {
	const own = " inlay-state:/run/inlay/state inlay-record:/run/inlay/record:ro inlay-git:/run/inlay/git:ro"
	for name, c := range map[string]struct {
		spec, mounts, agent, scheduler, err string
		needsRestart                        bool
	}{
		"one volume": {mounts: "{name: data, mountPath: /var/lib/zuul}", agent: "data:/var/lib/zuul"},
		"the innermost mount, read-only for the scheduler": {
			spec:   "path: /var/lib/zuul/t/main.yaml",
			mounts: "{name: run, mountPath: /var/lib/zuul/t/, readOnly: true}, {name: data, mountPath: /var/lib}",
			agent:  "run:/var/lib/zuul/t/ data:/var/lib",
		},
		"a subdirectory of a volume": {
			mounts:       "{name: data, mountPath: /var/lib/zuul, subPath: zuul}",
			agent:        "data/zuul:/var/lib/zuul",
			needsRestart: true,
		},
		"a Secret": {
			spec:      "path: /etc/zuul/tenant/main.yaml",
			mounts:    "{name: secret, mountPath: /etc/zuul/tenant}, {name: data, mountPath: /var/lib/zuul}",
			agent:     "inlay-tenants:/etc/zuul/tenant secret:/run/inlay/original:ro data:/var/lib/zuul",
			scheduler: "inlay-tenants:/etc/zuul/tenant secret:/run/inlay/original:ro", needsRestart: true,
		},
		"no volume": {mounts: "{name: data, mountPath: /var/lib/zu}", err: "mount an emptyDir at /var/lib/zuul"},
		"a single file": {
			mounts: "{name: secret, mountPath: /var/lib/zuul/main.yaml, subPath: main.yaml}",
			err:    "as a directory instead",
		},
		"unknown container": {spec: "container: zuul", err: "set spec.container to one of logs, scheduler"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, p := config(t, c.spec), pod(t, c.mounts)
			a, err := sidecar.For(cfg, p, image)
			if c.err != "" || err != nil {
				if c.err == "" || !strings.Contains(fmt.Sprint(err), c.err) {
					t.Fatalf("got %v, want %q", err, c.err)
				}
				return
			}
			got := []string{describe(a.Container.VolumeMounts), describe(a.Mounts)}
			if diff := cmp.Diff([]string{c.agent + own, c.scheduler}, got); diff != "" {
				t.Error(diff)
			}
			if sc := a.Container.SecurityContext; *sc.RunAsUser != 1001 || sc.Privileged != nil || a.Warnings != nil {
				t.Errorf("the agent has %v, and the warnings are %q", sc, a.Warnings)
			}
			if _, err := sidecar.Ephemeral(cfg, p, image); errors.Is(err, sidecar.ErrRestartNeeded) != c.needsRestart {
				t.Errorf("adoption gives %v", err)
			}
		})
	}
}

func TestOnlyTheFilesPlaceNeedsARestart(t *testing.T) {
	identity := func(spec string) string {
		a, err := sidecar.For(config(t, spec), pod(t, "{name: data, mountPath: /var/lib/zuul}"), image)
		if err != nil {
			t.Fatal(err)
		}
		return a.Identity
	}
	const edited = `git: {url: "git@example.org:other", secretRef: {name: other}}, reconfigure: Full, socket: /run/s`
	if identity("") != identity(edited) {
		t.Error("the repository is part of the identity")
	}
	if identity("") == identity("path: /var/lib/zuul/other.yaml") {
		t.Error("the path is not part of the identity")
	}
}

func TestTextIsNotExpandedByTheKubelet(t *testing.T) {
	cfg := config(t, `path: /var/lib/zuul/$(A).yaml, defaultTenant: $(HOME)`)
	a, err := sidecar.For(cfg, pod(t, "{name: data, mountPath: /var/lib/zuul}"), image)
	if err != nil || !strings.Contains(a.Container.Env[0].Value, `"$$(HOME)"`) ||
		a.Container.Command[2] != "--path=/var/lib/zuul/$$(A).yaml" {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestSharedProcessNamespaceGetsNoCredentials(t *testing.T) {
	p := pod(t, "{name: data, mountPath: /var/lib/zuul}")
	p.Spec.ShareProcessNamespace = new(true)
	a, err := sidecar.For(config(t, ""), p, image)
	if err != nil || strings.Contains(describe(a.Container.VolumeMounts), "inlay-git") || len(a.Warnings) != 1 {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestEndedAgentIsReplaced(t *testing.T) {
	cfg, p := config(t, ""), pod(t, "{name: data, mountPath: /var/lib/zuul}")
	for _, want := range []string{"inlay-agent-1", "inlay-agent-2"} {
		if got := sidecar.Agent(cfg, p); got != "" {
			t.Fatalf("the agent is %q", got)
		}
		c, err := sidecar.Ephemeral(cfg, p, image)
		if err != nil {
			t.Fatal(err)
		}
		p.Spec.EphemeralContainers = append(p.Spec.EphemeralContainers, *c)
		if got := sidecar.Agent(cfg, p); got != want {
			t.Fatalf("the agent is %q, want %q", got, want)
		}
		p.Status.EphemeralContainerStatuses = append(p.Status.EphemeralContainerStatuses, corev1.ContainerStatus{
			Name: want, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}},
		})
	}
}

func TestValidate(t *testing.T) {
	for spec, want := range map[string]string{
		`git: {url: "git@example.org:org/config.git"}`:                 "",
		`git: {url: "ssh://zuul@example.org:29418/config"}`:            "",
		`git: {url: "https://zuul:hunter2@example.org/config"}`:        "spec.git.url: Forbidden",
		`git: {url: "https://hunter2@example.org/config"}`:             "spec.git.url: Forbidden",
		`git: {url: "zuul:hunter2@example.org:config"}`:                "spec.git.url: Invalid",
		`git: {url: /srv/config}`:                                      "spec.git.url: Invalid",
		`git: {secretRef: {name: ""}}`:                                 "spec.git.secretRef.name",
		`selector: {matchLabels: null}`:                                "spec.selector: Required",
		`path: main.yaml`:                                              "spec.path",
		`socket: /var/lib/zuul/../socket`:                              "spec.socket",
		`webURL: "https://admin:hunter2@example.org"`:                  "spec.webURL",
		`gatewayURL: sf.example.org`:                                   "spec.gatewayURL",
		`reconfigure: smart`:                                           "spec.reconfigure",
		`extraTenants: [{name: ` + strings.Repeat("a", 121<<10) + `}]`: "over 120 KiB",
	} {
		errs := sidecar.Validate(config(t, spec))
		got := fmt.Sprint(errs)
		if len(errs) != min(1, len(want)) || !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%.80s gives %s, want %q and no password", spec, got, want)
		}
	}
}
