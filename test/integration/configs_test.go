package integration

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/nova"
	"github.com/inlay-k8s/inlay/test/oslo"
)

func TestRefusalListsEveryFault(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Create(nova.Schema(t, s.Name))
	bad := kube.PodConfig("nova", `selector: {}, files: {nova_conf: {path: `+appConf+`, schema: `+s.Name+`, mode: 644}},
		conf: {nova_conf: {default: {debug: maybe, metadata_workers: 0, osapi_compute_listen_port: 99999}}}`)
	faults := []string{
		"files.nova_conf.mode",
		"conf.nova_conf.default.debug",
		"conf.nova_conf.default.metadata_workers: 0 is below the minimum 1",
		"99999",
	}
	s.refuses(bad, faults...)
	s.run()
	s.refuses(bad, faults...)

	warnings := s.Put(kube.PodConfig("nova",
		`selector: {}, files: {nova_conf: {path: `+appConf+`, schema: `+s.Name+`, containers: [main, mian]}},
		conf: {nova_conf: {default: {debgu: true}}}`))
	s.Holds(warnings, `did you mean "debug"`, "no selected pod has a container named mian")
}

func TestWarningsAboutABaseGoOnlyToConfigsOfThatFile(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Create(nova.Schema(t, s.Name))
	s.Put(kube.Secret("other", "base", "[DEFAULT]\ndebgu = true\n"))
	s.run()
	config := func(debug string) string {
		return kube.PodConfig("nova", `selector: {}, files: {nova_conf: {path: /nova.conf, schema: `+s.Name+`,
			base: {secretKeyRef: {name: other, key: base}}}}, conf: {nova_conf: {default: {debug: `+debug+`}}}`)
	}
	s.Holds(s.Put(config("true")), "debgu")
	if warnings := s.Put(config("false")); strings.Contains(warnings, "debgu") {
		t.Errorf("an edit repeats the base's faults:\n%s", warnings)
	}
	warnings := s.Put(kube.PodConfig("scratch",
		`selector: {}, mounts: [{name: m, mountPath: /m, volume: {emptyDir: {}}}]`))
	if warnings != "" {
		t.Errorf("a config with no file got these warnings:\n%s", warnings)
	}
}

func TestMissingInputIsOnlyAWarningUntilItWouldStopAPod(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	config := func(name string) string {
		return kube.PodConfig(name,
			`selector: {matchLabels: {app: `+name+`}}, files: {app: {path: `+appConf+`, schema: absent}},
			conf: {app: {db: {password: {secretKeyRef: {name: db, key: password}}}}}`)
	}
	missing := []string{`ConfigSchema "absent" does not exist`, `Secret "db" does not exist`}
	s.run()
	s.Holds(s.Put(config("unused")), missing...)
	warnings, err := s.Write(config("x"), client.DryRunAll)
	s.Must(err)
	s.Holds(warnings, missing...)
	s.refuses(config("x"), missing...)
}

func TestConfigIsTriedOnThePodsThatItSelects(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn))
	s.run()
	s.refuses(kube.PodConfig("rival", appSpec+`conf: {app: {default: {debug: false}}}`), "conf.app.default.debug",
		"priority")

	// A layer may leave the format to the config below it, whether or not it selects a pod yet.
	for _, app := range []string{"x", "later"} {
		s.Put(kube.PodConfig("above-"+app,
			`selector: {matchLabels: {app: `+app+`}}, priority: 1, files: {app: {path: `+appConf+`}},
				conf: {app: {default: {debug: false}}}`))
	}
	s.Holds(s.conf(s.run()), "debug = false")

	s.refuses(kube.PodConfig("app", debugOn+", preview: true"), "would lose this config")
	s.refuses(kube.PodConfig("root", `selector: {}, mounts: [{name: m, mountPath: /m, volume: {hostPath: {path: /}}}]`),
		"allowHostPath")
	s.refuses(
		kube.PodConfig("two",
			`selector: {}, mounts: [{name: m, mountPath: /m, volume: {emptyDir: {}, secret: {secretName: s}}}]`),
		"could not be created again", "may not specify more than 1 volume type")
}

func TestPodSecurityIsAskedBeforeAConfigIsAccepted(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Label("pod-security.kubernetes.io/enforce", "restricted")
	pod := s.appPod()
	pod.Spec.Containers[0].SecurityContext = kube.Restricted(42424)
	s.Create(pod)
	kube.Eventually(t, func() error {
		if s.try(s.appPod(), client.DryRunAll) == nil {
			return errors.New("the label has not taken effect")
		}
		return nil
	})
	owned := func(uid string) string {
		return kube.PodConfig("app", `selector: {}, files: {app: {path: `+appConf+`, owner: {uid: `+uid+`}}}`)
	}
	s.refuses(owned("0"), "pod "+pod.Name+" could not be created again", "PodSecurity")
	s.Put(owned("42424"))
}

func TestInvalidMountOrVariableIsRefusedWithNoPodAtHand(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.refuses(
		kube.PodConfig("env", `env: [{name: IP, valueFrom: {fieldRef: {fieldPath: status.podIp}}, containers: [main]}]`),
		"no pod could be created", "status.podIp")
	s.refuses(kube.PodConfig("mount", `mounts: [{name: m, mountPath: /m, subPath: ../x, volume: {emptyDir: {}}}]`),
		"no pod could be created", "subPath")
}

func TestConfigThatCanHaveNoEffectIsRefused(t *testing.T) {
	t.Parallel()
	for _, name := range []string{metav1.NamespaceSystem, kube.InlayNamespace} {
		podSpaceAt(t, name).refuses(kube.PodConfig("app", debugOn), "would have no effect", name)
	}
}

func TestSchemaThatDoesNotLoadIsRefused(t *testing.T) {
	t.Parallel()
	podSpaceAt(t, "").refuses(
		"apiVersion: inlay.dev/v1alpha1\nkind: ConfigSchema\nmetadata: {name: bad}\nspec: {data: aGVsbG8=}",
		"inlay schema import")
}

func TestSchemaIsTriedOnTheConfigsThatNameIt(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	config := nova.Schema(t, s.Name)
	s.Create(config)
	s.Put(kube.PodConfig("app",
		`selector: {}, files: {app: {path: `+appConf+`, schema: `+s.Name+`, strict: true}},
			conf: {app: {default: {metadata_workers: 1}}}`))
	s.run()
	s.AwaitStatus("app", "Ready Applied 1/0/0")

	keystone, err := schema.Import(s.Name, oslo.Generator(t, "keystone"))
	s.Must(err)
	config.Spec = keystone.Spec
	kube.Eventually(t, func() error {
		if err := s.Client.Update(t.Context(), config.DeepCopy(), client.DryRunAll); err != nil {
			s.Refused(err, `PodConfig "app": conf.app.default.metadata_workers`, "in namespace "+s.Name)
			return nil
		}
		return errors.New("the schema was accepted")
	})
}

func TestWriterMustBeAllowedToCreatePods(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	grant := func(name, rule string) {
		s.Put(strings.NewReplacer("NAME", name, "RULE", rule).Replace(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: NAME}
rules: [RULE]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: NAME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: NAME}
subjects: [{kind: Group, name: editors}]`))
	}
	editor, err := cluster.User("editor", "editors")
	s.Must(err)
	asEditor := kube.Space{Cluster: editor, T: t, Name: s.Name}
	zuul := "apiVersion: inlay.dev/v1alpha1\n" +
		"kind: ZuulTenantConfig\n" +
		"metadata: {name: zuul}\n" +
		"spec: {selector: {matchLabels: {run: zuul}}, git: {url: 'https://localhost/config'}}"

	grant("configs", `{apiGroups: [inlay.dev], resources: ["*"], verbs: ["*"]}`)
	for _, config := range []string{kube.PodConfig("app", debugOn), zuul} {
		kube.Eventually(t, func() error {
			_, err := asEditor.Write(config)
			if err == nil || !strings.Contains(err.Error(), "must be allowed to create pods or Deployments") {
				return fmt.Errorf("want Inlay's refusal, got: %w", err)
			}
			return nil
		})
	}
	grant("deployments", `{apiGroups: [apps], resources: [deployments], verbs: [create]}`)
	kube.Eventually(t, func() error {
		_, err := asEditor.Write(kube.PodConfig("app", debugOn) + "---\n" + zuul)
		return err
	})
}
