package integration

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/test/kube"
)

// addsContainers gives a scheduler one container of each kind that Inlay adds.
var addsContainers = kube.PodConfig("files", `selector: {},
	files: {owned: {path: /owned, owner: {uid: 1000}}, image: {path: /etc/f.yaml, format: yaml}},
	conf: {owned: {override: x}, image: {a: 1}}`) + `---
apiVersion: inlay.dev/v1alpha1
kind: ZuulTenantConfig
metadata: {name: zuul}
spec:
  selector: {matchLabels: {run: zuul-scheduler}}
  git: {url: "https://localhost/config"}
`

func TestAddedContainersLeaveThePodValidAndInItsClass(t *testing.T) {
	t.Parallel()
	const limitRange = `---
apiVersion: v1
kind: LimitRange
metadata: {name: l}
spec:
  limits:
  - type: Container
    min: {memory: 64Mi}
    maxLimitRequestRatio: {cpu: "10"}
    default: {cpu: 500m, memory: 512Mi}
    defaultRequest: {cpu: 100m, memory: 128Mi}
`
	for name, test := range map[string]struct {
		namespace, pod, container string
		class                     corev1.PodQOSClass
	}{
		"best effort": {"", `null`, `{}`, corev1.PodQOSBestEffort},
		"guaranteed":  {"", `null`, `{limits: {cpu: 50m, memory: 64Mi}}`, corev1.PodQOSGuaranteed},
		"LimitRange":  {limitRange, `null`, `{}`, corev1.PodQOSBurstable},
		"pod-level": {
			"", `{limits: {cpu: "2", memory: 4Gi}}`, `{requests: {cpu: 10m, memory: 64Mi}}`, corev1.PodQOSBurstable,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := podSpaceAt(t, namespace(t))
			s.Put(test.namespace + addsContainers)
			s.Put(`
apiVersion: v1
kind: Pod
metadata: {name: scheduler, labels: {run: zuul-scheduler}}
spec:
  resources: ` + test.pod + `
  containers:
  - name: zuul-scheduler
    image: localhost/zuul
    resources: ` + test.container + `
    volumeMounts: [{name: v, mountPath: /var/lib/zuul}]
  volumes: [{name: v, emptyDir: {}}]`)
			var pod corev1.Pod
			s.Must(s.Get("scheduler", &pod))
			if len(pod.Spec.InitContainers) != 3 || pod.Status.QOSClass != test.class {
				t.Errorf("the pod is %s, with the init containers %v", pod.Status.QOSClass, pod.Spec.InitContainers)
			}
		})
	}
}
