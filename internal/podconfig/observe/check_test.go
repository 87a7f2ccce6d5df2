package observe

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/test/must"
)

func TestCheckPodReachesNoFurtherThanItsFiles(t *testing.T) {
	var admitted, want corev1.Pod
	must.Do(t, yaml.UnmarshalStrict([]byte(`
metadata: {labels: {app: web}, annotations: {a: b}}
spec:
  hostNetwork: true
  hostPID: true
  nodeName: node
  serviceAccountName: web
  securityContext: {runAsUser: 7}
  initContainers:
    - {name: migrate, image: web}
    - {name: inlay-place, image: inlay, volumeMounts: [{name: file, mountPath: /from}]}
  containers:
    - {name: proxy, image: proxy, volumeMounts: [{name: other, mountPath: /other}]}
    - name: main
      image: web
      args: [serve]
      env: [{name: A, value: b}]
      ports: [{containerPort: 80, hostPort: 80}]
      readinessProbe: {tcpSocket: {port: 80}}
      resources: {limits: {memory: 1Gi, example.org/gpu: 1}}
      securityContext: {privileged: true, capabilities: {add: [SYS_ADMIN, CHOWN]}}
      volumeMounts:
        - {name: file, mountPath: /etc/web.conf, subPath: content}
        - {name: data, mountPath: /data}
        - {name: host, mountPath: /host, mountPropagation: Bidirectional}
  volumes:
    - {name: file, secret: {secretName: revision}}
    - {name: data, persistentVolumeClaim: {claimName: data}}
    - {name: host, hostPath: {path: /}}
    - {name: other, secret: {secretName: other}}
`), &admitted))
	must.Do(t, yaml.UnmarshalStrict([]byte(`
metadata:
  labels: {inlay.dev/check: "true", inlay.dev/ignore: "true"}
  annotations: {kubectl.kubernetes.io/default-container: main}
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 0
  serviceAccountName: web
  securityContext: {runAsUser: 7}
  initContainers:
    - {name: inlay-place, image: inlay, volumeMounts: [{name: file, mountPath: /from}]}
  containers:
    - name: main
      image: web
      command: [web, --test]
      env: [{name: A, value: b}]
      resources: {limits: {memory: 1Gi}, requests: {}}
      securityContext: {capabilities: {add: [CHOWN]}}
      volumeMounts:
        - {name: file, mountPath: /etc/web.conf, subPath: content}
        - {name: data, mountPath: /data}
        - {name: host, mountPath: /host}
  volumes:
    - {name: file, secret: {secretName: revision}}
    - {name: data, emptyDir: {}}
    - {name: host, emptyDir: {}}
`), &want))
	check := &Check{container: "main", command: []string{"web", "--test"}}
	if diff := cmp.Diff(&want, check.Pod(&admitted)); diff != "" {
		t.Error(diff)
	}
}
