//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/nova"
)

// restrictedContext meets the restricted level as any user, and has a read-only root.
const restrictedContext = `{runAsNonRoot: true, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, ` +
	`capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}`

func TestBaseInADistrolessImageOrFromAnInitContainer(t *testing.T) {
	t.Parallel()
	s := space(t)
	s.Label("pod-security.kubernetes.io/enforce", "restricted")
	program, err := os.ReadFile("/bin/busybox")
	must.Do(t, err)
	// The image has no shell, C library, user database or /tmp.
	image := loadLayers(t, "distroless", v1.Config{User: "4711"}, kratix.Files{
		"busybox":            string(program),
		"etc/app/app.yaml":   "-> /share/app.yaml",
		"share/app.yaml":     "# The image's own.\nport: 80\nname: 'kept'\n",
		"etc/nova/nova.conf": "[DEFAULT]\nfrom = image\n",
	}.Layer(t))
	s.Create(nova.Schema(t, s.Name))
	s.Put(kube.Secret("db", "password", "sesame") + kube.PodConfig("app", `selector: {},
		files: {
			app: {path: /etc/app/app.yaml, format: yaml},
			nova: {path: /etc/nova/nova.conf, schema: `+s.Name+`, comments: None},
			absent: {path: /opt/new/absent.yaml, format: yaml},
			written: {path: /run/app/written.conf, format: oslo}},
		conf: {
			app: {port: 8080, password: {secretKeyRef: {name: db, key: password}}},
			nova: {default: {debug: true}}, absent: {created: true}, written: {default: {debug: true}}},
		args: [{append: [/run/app/written.conf]}],
		env: [{name: JAVA_OPTS, value: "$(JAVA_OPTS) -Dx=1"}]`))
	s.Put(fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  restartPolicy: Never
  initContainers:
  - name: writer
    image: %[2]s
    command: [sh, -c, 'umask 077; printf "[DEFAULT]\nfrom = init\n" >/run/app/written.conf']
    securityContext: {<<: &restricted %[3]s, runAsUser: 4711}
    volumeMounts: &mounts [{name: run, mountPath: /run/app}]
  containers:
  - name: main
    image: %[1]s
    command: [/busybox, sh, -c, 'echo $JAVA_OPTS; exec /busybox grep -h . "$@"', --]
    args: [/etc/app/app.yaml, /etc/nova/nova.conf, /opt/new/absent.yaml]
    env: [{name: JAVA_OPTS, value: -Xmx1g}]
    resources: {limits: {cpu: 500m, memory: 32Mi}}
    securityContext: *restricted
    volumeMounts: *mounts
  volumes: [{name: run, emptyDir: {}}]`, image, busyboxImage, restrictedContext))
	kubectl(t, "wait", "--namespace", s.Name, "--for=jsonpath={.status.phase}=Succeeded", "pod/app", "--timeout=2m")

	const want = `-Xmx1g -Dx=1
# The image's own.
port: 8080
name: 'kept'
password: "sesame"
[DEFAULT]
from = image
debug = true
created: true
[DEFAULT]
from = init
debug = true
`
	if diff := cmp.Diff(want, kubectl(t, "logs", "--namespace", s.Name, "app", "--container", "main")); diff != "" {
		t.Error(diff)
	}
}

// The kubelet keeps its copy of an immutable Secret while any pod on the node uses it.
func TestRecreatedImmutableSecretReachesNewPods(t *testing.T) {
	t.Parallel()
	s := space(t)
	secret := func(value string) string { return kube.Secret("pw", "pw", value) + "immutable: true\n" }
	s.Put(kube.Secret("etc", "app.conf", "") + secret("old") + kube.PodConfig("pw", `selector: {},
		env: [{name: PW, valueFrom: {secretKeyRef: {name: pw, key: pw}}}],
		mounts: [{name: pw, mountPath: /pw, subPath: pw, volume: {secret: {secretName: pw}}}],
		files: {f: {path: /pwfile}}, conf: {f: {override: {secretKeyRef: {name: pw, key: pw}}}}`) +
		workload("Deployment", "app", ""))
	awaitValues := func(want string) {
		kube.Eventually(t, func() error {
			pod := awaitPods(t, s.Name, "app=app", 1)[0]
			const script = "echo $PW $(cat /pw) $(cat /pwfile)"
			got, err := s.Kubectl(t.Context(), "exec", "--namespace", s.Name, pod.Name, "--", "sh", "-c", script)
			if got != want {
				return fmt.Errorf("the pod has %q, want %q: %w", got, want, err)
			}
			return nil
		})
	}
	awaitValues("old old old\n")

	s.Delete("pw", &corev1.Secret{})
	s.Put(secret("new"))
	awaitValues("new new new\n")
	s.AwaitStatus("pw", "Ready Applied 1/0/0")
}
