package integration

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
)

// reviewDirectly asks /mutate-pods about a pod, as any pod in the cluster could, and returns all the text of the reply.
func reviewDirectly(t *testing.T, pod *corev1.Pod) string {
	t.Helper()
	body, err := json.Marshal(admissionv1.AdmissionReview{Request: &admissionv1.AdmissionRequest{
		UID: "1", Kind: metav1.GroupVersionKind{Version: "v1", Kind: "Pod"}, Operation: admissionv1.Create,
		Namespace: pod.Namespace, Object: runtime.RawExtension{Object: pod},
	}})
	must.Do(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(inlay.CA)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}
	response, err := (&http.Client{Transport: transport}).Post(inlay.URL+"/mutate-pods", "", bytes.NewReader(body))
	must.Do(t, err)
	defer response.Body.Close()
	var review admissionv1.AdmissionReview
	must.Do(t, json.NewDecoder(response.Body).Decode(&review))
	return fmt.Sprint(review.Response.Result, review.Response.Warnings, string(review.Response.Patch))
}

// A made-up pod can name any Secret of the namespace as a file's base.
func TestMadeUpPodLearnsNothingOfASecretsContent(t *testing.T) {
	t.Parallel()
	const canary = "c4n4ry"
	contents := []string{
		"X", "X==", "X: X\n", "X: [X\n", "X: *X\n", "a: !X X\n", "X: 1\nX: 2\n", `{"X": X}`, `"X"`, "X = X\nX = X\n",
		"[X]\nX = $X\n", "[X\n", "[DEFAULT]\nX = ${X.X} %(X)s\n", "[loggers]\nkeys = X\n", "[pipeline:X]\npipeline = X\n",
	}
	for _, format := range []string{"oslo", "ini", "paste", "logging", "policy", "yaml", "json", "toml"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			s := podSpaceAt(t, namespace(t))
			conf := `{app: {section: {option: 1}}}`
			if format == "policy" {
				conf = `{app: {rule: "role:admin"}}`
			}
			s.Put(kube.PodConfig("app", `selector: {}, files: {app: {path: `+appConf+`, format: `+format+`}}, conf: `+conf))
			for i, content := range contents {
				pod := s.appPod()
				pod.Spec.Volumes[0].Secret.SecretName = fmt.Sprint("secret-", i)
				s.Put(kube.Secret(fmt.Sprint("secret-", i), "app.conf", strings.ReplaceAll(content, "X", canary)))
				reply := reviewDirectly(t, pod)
				s.Holds(reply, "app")
				if strings.Contains(reply, canary) {
					t.Errorf("the reply for base %q quotes it: %s", content, reply)
				}
			}
		})
	}
}

// This test runs alone, because it reads the replicas' memory.
func TestMadeUpPodsLeaveNothingInMemory(t *testing.T) {
	const reviews, nameLength = 48, 512 << 10
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn))
	liveHeap := func() float64 {
		size, err := inlay.Metric(t.Context(), "go_gc_heap_live_bytes")
		if err != nil || size == 0 {
			t.Fatalf("no replica reports its live heap: %v", err)
		}
		return size
	}
	for field, set := range map[string]func(*corev1.Pod, string){
		"namespace": func(pod *corev1.Pod, name string) { pod.Namespace = name },
		"Secret":    func(pod *corev1.Pod, name string) { pod.Spec.Volumes[0].Secret.SecretName = name },
		"owner": func(pod *corev1.Pod, name string) {
			pod.OwnerReferences = []metav1.OwnerReference{{Kind: "Job", UID: types.UID(name), Controller: new(true)}}
		},
	} {
		// The last collection may have counted reviews that were under way, but a leak shows in every round.
		const rounds, leak = 3, reviews * nameLength * 3 / 4
		grown := math.Inf(1)
		for round := 0; round < rounds && grown > leak; round++ {
			before := liveHeap()
			for i := range reviews {
				pod := s.appPod()
				set(pod, fmt.Sprint(strings.Repeat("a", nameLength), round, "-", i))
				reviewDirectly(t, pod)
			}
			grown = liveHeap() - before
		}
		if grown > leak {
			t.Errorf("long names for the %s made the heap grow by %.0f MiB", field, grown/(1<<20))
		}
	}
}
