package controllers

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/test/kube"
)

// These tests are about the trial of a write, and about pods that could not be created.

func (s space) refuses(manifests string, texts ...string) {
	s.T.Helper()
	_, err := s.Write(manifests)
	s.Refused(err, texts...)
}

func TestConfigsThatDisagreeBeforeTheirDeploymentExistsAreStalled(t *testing.T) {
	s := newSpace(t)
	s.Put(config("good", "") + namedConfig("rival", "driver", "other", "", ""))
	s.AwaitStatus("app", "Ready Applied 0/0/0")
	s.Put(s.deployments(1))
	s.AwaitStatus("app", "Stalled Refused 0/0/0", "conf.app.default.driver")
	s.AwaitStatus("rival", "Stalled Refused 0/0/0")
}

func TestFullQuotaOfSecretsIsStalled(t *testing.T) {
	s := newSpace(t)
	s.start(config("good", ""), s.deployments(1), 1)
	s.Put(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {secrets: 3}}}`)
	s.awaitQuota()
	s.Put(config("other", ""))
	s.AwaitStatus("app", "Stalled PodsBehind 0/1/0", "exceeded quota")
	s.Put(s.workload("Deployment", "later", ""))
	s.AwaitStatus("app", "Stalled Refused", "Deployment/later", "exceeded quota")
	s.expectStarted(1, "")
}

func (s space) awaitQuota() {
	kube.Eventually(s.T, func() error {
		var quota corev1.ResourceQuota
		if err := s.Get("q", &quota); err != nil || len(quota.Status.Used) == 0 {
			return fmt.Errorf("the quota has no status: %w", err)
		}
		return nil
	})
}

func TestConfigIsRefusedIfItsSidecarWouldExceedAQuota(t *testing.T) {
	s := newSpace(t)
	s.Put(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {limits.memory: 1030Mi}}}`)
	s.awaitQuota()
	s.Put(s.scheduler())
	s.awaitPods(1, 1, "")
	s.refuses(zuulTenantConfig,
		"the pods of StatefulSet/scheduler could not be created again", `ResourceQuota "q" allows 1030Mi of limits.memory`)
	// The quota leaves no room for a second pod, but a replacement of the same size fits.
	s.Put(kube.PodConfig("harmless", "selector: {}, env: [{name: A, value: b}]"))
}

func TestWriteIsTriedOnTemplates(t *testing.T) {
	s := newSpace(t)
	s.Label("pod-security.kubernetes.io/enforce", "restricted")
	const pod = `
      securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
      containers: [{name: main, image: app,
			securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]`
	s.Put(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: spread}
spec:
  selector: {matchLabels: {app: spread}}
  template:
    metadata: {labels: {app: spread}}
    spec:
      topologySpreadConstraints:
        - {topologyKey: zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, matchLabelKeys: [pod-template-hash],
           labelSelector: {matchLabels: {app: spread}}}` + pod + `
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
 schedule: "@yearly"
 jobTemplate:
  spec:
   template:
    metadata: {labels: {app: nightly}}
    spec:
      restartPolicy: Never` + pod)
	s.awaitPods(1, 1, "")
	for app, kind := range map[string]string{"spread": "Deployment", "nightly": "CronJob"} {
		s.refuses(kube.PodConfig(app, `selector: {matchLabels: {app: `+app+`}},
			files: {f: {path: /etc/f.txt, owner: {uid: 0}}}, conf: {f: {override: x}}`),
			"the pods of "+kind+"/"+app+" could not be created again", "PodSecurity")
	}
	s.Holds(s.Put(kube.PodConfig("typo", "selector: {matchLabels: {app: spraed}}")),
		"selects no pod or workload", "did you mean app=spread?")
}

func TestTrialPodHasItsOwnName(t *testing.T) {
	s := newSpace(t)
	s.Forbid("", "pods", "!object.metadata.name.startsWith('compute-')")
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "compute-"}}
	pod.Spec.Containers = []corev1.Container{{Name: "main", Image: "app"}}
	s.Create(pod)
	s.Put(s.workload("Deployment", "compute", "") + s.workload("StatefulSet", "compute", ""))
	s.awaitPods(3, 3, "")
	if warnings := s.Put(kube.PodConfig("harmless", "selector: {}, env: [{name: A, value: b}]")); warnings != "" {
		t.Errorf("got warnings: %s", warnings)
	}
}

func TestSlowWebhookOfAnotherMakesTheTrialWarn(t *testing.T) {
	s := newSpace(t)
	s.Put(s.deployments(1))
	s.awaitPods(1, 1, "")
	done := make(chan struct{})
	slow := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-done }))
	defer slow.Close()
	defer close(done)
	s.Must(s.Client.Create(t.Context(), &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: s.Name},
		Webhooks: []admissionv1.ValidatingWebhook{{
			Name: "slow.example.org", AdmissionReviewVersions: []string{"v1"},
			SideEffects: new(admissionv1.SideEffectClassNone), TimeoutSeconds: new(int32(30)),
			ClientConfig: admissionv1.WebhookClientConfig{
				URL: &slow.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: slow.Certificate().Raw}),
			},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.Name}},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
		}},
	}))
	time.Sleep(2 * time.Second)
	s.Holds(s.Put(config("good", "")), "could not be tried on Deployment/app-00")
}

func TestEditOfArgumentsIsTriedOnTheTemplatesOwnLine(t *testing.T) {
	s := newSpace(t)
	removing := func(flags string) string {
		return kube.PodConfig("app", "selector: {}, rollout: {healthyFor: 1s}, args: [{remove: ["+flags+"]}]")
	}
	s.start(removing("--a"), strings.Replace(s.deployments(1), "image: app", "image: app, args: [--a, --b]", 1), 1)
	s.refuses(removing("--a, --b"), "would have no arguments left")
	s.Put(removing("--b"))
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	s.Holds(fmt.Sprint(s.running()[0].Spec.Containers[0].Args), "[--a]")
}
