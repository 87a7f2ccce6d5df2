//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/nova"
	"github.com/inlay-k8s/inlay/test/oslo"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

func space(t *testing.T) kube.Space {
	t.Helper()
	s := kube.Space{Cluster: cluster, T: t, Name: namespace(t)}
	kube.Eventually(t, func() error { return s.Get("default", &corev1.ServiceAccount{}) })
	return s
}

// onBusybox keeps a real template's volumes and mounts, and swaps what needs the rest of OpenStack.
func onBusybox(template *corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	spec := &template.Spec
	spec.InitContainers, spec.NodeSelector, spec.ServiceAccountName = nil, nil, ""
	spec.TerminationGracePeriodSeconds = new(int64(0))
	for i, c := range spec.Containers {
		spec.Containers[i] = corev1.Container{
			Name:            c.Name,
			Image:           busyboxImage,
			SecurityContext: c.SecurityContext,
			VolumeMounts:    c.VolumeMounts,
		}
	}
	return *template
}

func TestNovaConductorGetsDebugAndKeepsEveryOtherOption(t *testing.T) {
	t.Parallel()
	s := space(t)
	s.Create(nova.Schema(t, s.Name))
	for _, secret := range nova.Secrets(t, s.Name) {
		s.Create(secret)
	}
	s.Put(configMap("nova-bin", "health-probe.py", "") + configMap("corp-ca", "ca.crt", "our CA"))
	s.Put(kube.PodConfig("nova", `selector: {matchLabels: {application: nova}},
		files: {nova_conf: {path: /etc/nova/nova.conf, schema: `+s.Name+`}, custom: {path: /etc/nova/my-custom-file.conf}},
		conf: {nova_conf: {default: {debug: true}}, custom: {override: "any text, verbatim\n"}},
		mounts: [{name: ca, mountPath: /etc/ssl/corp, volume: {configMap: {name: corp-ca}}}]`))

	template := onBusybox(nova.Templates(t)["nova-conductor"])
	s.Create(&appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "nova-conductor"},
		Spec:       appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
	})
	pod := &awaitPods(t, s.Name, "application=nova", 1)[0]

	got := execIn(t, pod, "nova-conductor", "cat", "/etc/nova/my-custom-file.conf", "/etc/ssl/corp/ca.crt")
	if got != "any text, verbatim\nour CA" {
		t.Errorf("the custom file and the mount hold %q", got)
	}
	generator := oslo.Generator(t, "nova")
	injected := execIn(t, pod, "nova-conductor", "cat", "/etc/nova/nova.conf")
	loaded := oslo.Load(t,
		oslo.Service{Generator: generator, Files: [][]byte{shareddata.Read(t, "openstack-helm/nova/etc/nova.conf")}},
		oslo.Service{Generator: generator, Files: [][]byte{[]byte(injected)}})
	want := loaded[0]
	want.Lines["DEFAULT.debug"], want.Values["DEFAULT.debug"] = []string{"true"}, true
	if diff := cmp.Diff(want, loaded[1]); diff != "" || len(want.Values) < 50 {
		t.Error(diff)
	}
	s.AwaitStatus("nova", "Ready Applied 1/0/0")
}

func TestBaseComesFromEachContainersOwnMount(t *testing.T) {
	t.Parallel()
	s := space(t)
	conf := func(from string) string { return "[DEFAULT]\nfrom = " + from + "\n" }
	s.Put(kube.Secret("etc", "app.conf", conf("secret"), "other", conf("item")) +
		kube.PodConfig("app", `selector: {}, files: {app: {path: /etc/app/app.conf, format: oslo},
			extra: {path: /etc/app/50-extra.conf, containers: [whole, projected], mode: "0400"}},
			conf: {app: {default: {debug: true}}, extra: {override: "extra\n"}}`) + fmt.Sprintf(`---
apiVersion: v1
kind: ConfigMap
metadata: {name: etc}
data: {app.conf: %q}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: unrelated}
data: {other: x}
---
apiVersion: v1
kind: Pod
metadata: {name: app, labels: {app: x}}
spec:
  terminationGracePeriodSeconds: 0
  initContainers:
  - name: init
    image: &image %s
    command: [grep, "debug = true", /etc/app/app.conf]
    volumeMounts: [{name: secret, mountPath: /etc/app}]
  containers:
  - {name: subpath, image: *image, volumeMounts: [{name: secret, mountPath: /etc/app/app.conf, subPath: other}]}
  - {name: whole, image: *image, volumeMounts: [{name: configmap, mountPath: /etc/app/}]}
  - {name: items, image: *image, volumeMounts: [{name: items, mountPath: /etc/app, subPath: dir}]}
  - {name: projected, image: *image, volumeMounts: [{name: projected, mountPath: /etc/app}]}
  - name: bystander
    image: *image
    volumeMounts: [{name: unrelated, mountPath: /etc/app}, {name: secret, mountPath: /elsewhere}]
  volumes:
  - {name: secret, secret: {secretName: etc}}
  - {name: configmap, configMap: {name: etc}}
  - {name: unrelated, configMap: {name: unrelated}}
  - {name: items, secret: {secretName: etc, items: [{key: other, path: dir/app.conf, mode: 0555}]}}
  - {name: projected, projected: {sources: [{configMap: {name: etc}}, {secret: {name: etc}}]}}
`, conf("configmap"), busyboxImage))
	pod := &awaitPods(t, s.Name, "app=x", 1)[0]

	for container, want := range map[string]string{
		"subpath":   "app.conf 644 from = item debug = true",
		"whole":     "50-extra.conf 400 app.conf 644 from = configmap debug = true",
		"items":     "app.conf 555 from = item debug = true",
		"projected": "50-extra.conf 400 app.conf 644 other 644 from = secret debug = true",
		"bystander": "other 644 from = secret",
	} {
		got := execIn(t, pod, container, "sh", "-c",
			`cd /etc/app; stat -Lc "%n %a" *; cat app.conf /elsewhere/app.conf 2>/dev/null | grep =`)
		if got = strings.Join(strings.Fields(got), " "); got != want {
			t.Errorf("%s has %q, want %q", container, got, want)
		}
	}
}

func TestOwnedAndWritableFilesInARestrictedJobUnderAQuota(t *testing.T) {
	t.Parallel()
	s := space(t)
	s.Label("pod-security.kubernetes.io/enforce", "restricted")
	s.Put(kube.Secret("etc", "app.conf", "[DEFAULT]\nfrom = base\n", "neighbour", "as it was") + `---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota}
spec: {hard: {requests.cpu: "1", limits.cpu: "1", requests.memory: 1Gi, limits.memory: 1Gi}}
` + kube.PodConfig("app", `selector: {},
		files: {
			app: {path: /etc/app/app.conf, format: oslo, owner: {uid: 42424, gid: 42425}, mode: 0440},
			plain: {path: /etc/app/plain},
			scratch: {path: /opt/scratch, readOnly: false},
			theirs: {path: /opt/theirs, owner: {uid: 7}, mode: "0400"}},
		conf: {app: {default: {debug: true}}, plain: {override: plain},
			scratch: {override: "first "}, theirs: {override: hidden}}`))

	size := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("200m"),
		corev1.ResourceMemory: resource.MustParse("32Mi"),
	}
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "job"}}
	job.Spec.Template.Spec = corev1.PodSpec{
		RestartPolicy:   corev1.RestartPolicyNever,
		SecurityContext: &corev1.PodSecurityContext{FSGroup: new(int64(9))},
		Containers: []corev1.Container{{
			Name: "main", Image: busyboxImage, SecurityContext: kube.Restricted(42424),
			Resources:    corev1.ResourceRequirements{Limits: size},
			VolumeMounts: []corev1.VolumeMount{{Name: "etc", MountPath: "/etc/app", ReadOnly: true}},
			Command: []string{"sh", "-c", `stat -Lc "%n %u:%g %a" /etc/app/app.conf /opt/scratch /opt/theirs
				grep = /etc/app/app.conf; cat /etc/app/neighbour; echo; cat /etc/app/plain; echo
				echo second >>/opt/scratch; cat /opt/scratch; cat /opt/theirs 2>&1; chmod 644 /etc/app/app.conf 2>&1; true`},
		}},
		Volumes: []corev1.Volume{{
			Name: "etc", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "etc"}},
		}},
	}
	s.Create(job)
	kubectl(t, "wait", "--namespace", s.Name, "--for=condition=Complete", "job/job", "--timeout=2m")

	want := `/etc/app/app.conf 42424:42425 440
/opt/scratch 42424:42424 644
/opt/theirs 7:7 400
from = base
debug = true
as it was
plain
first second
cat: can't open '/opt/theirs': Permission denied
chmod: /etc/app/app.conf: Read-only file system
Guaranteed`
	got := kubectl(t, "logs", "--namespace", s.Name, "job/job", "--container", "main") +
		kubectl(t, "get", "pods", "--namespace", s.Name, "-o", "jsonpath={.items[0].status.qosClass}")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDaemonSetFollowsItsNodesLabels(t *testing.T) {
	t.Parallel()
	s := space(t)
	label := "example.org/" + s.Name
	const file = `selector: {}, files: {app: {path: /etc/app.conf, format: oslo}}, `
	s.Put(kube.Secret("etc", "app.conf", "") +
		kube.PodConfig("all", file+`conf: {app: {default: {gpu: false, debug: true}}},
			env: [{name: OS_DEFAULT__MY_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]`) +
		kube.PodConfig("gpu", file+`priority: 10, nodeSelector: {`+label+`: gpu}, conf: {app: {default: {gpu: true}}}`) +
		workload("DaemonSet", "compute", ""))
	show := func() string {
		pod := &awaitPods(t, s.Name, "app=compute", 1)[0]
		return execIn(t, pod, "main", "sh", "-c", "cat /etc/app.conf; echo $OS_DEFAULT__MY_IP")
	}
	s.Holds(show(), "gpu = false", "debug = true", nodeIP)

	kubectl(t, "label", "node", "--all", label+"=gpu")
	s.AwaitStatus("gpu", "Ready Applied 1/0/0")
	s.Holds(show(), "gpu = true", "debug = true")

	kubectl(t, "label", "node", "--all", label+"-")
	s.AwaitStatus("gpu", "Ready Applied 0/0/0")
	s.Holds(show(), "gpu = false")
}
