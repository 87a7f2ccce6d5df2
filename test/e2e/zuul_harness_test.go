//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/gitserver"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/zuul"
)

// shape is a scheduler pod as one of Zuul's operators makes it.
type shape struct {
	name, labelKey, container, path string
	uid                             int
	// mounts and volumes are besides /var/lib/zuul, in YAML's flow style.
	mounts, volumes string
}

var (
	sfOperator = shape{
		name: "sf-operator", labelKey: "run", container: "zuul-scheduler",
		path: "/var/lib/zuul/main.yaml", uid: 1001,
	}
	zuulOperator = shape{
		name: "zuul-operator", labelKey: "app.kubernetes.io/component", container: "scheduler",
		path: "/etc/zuul/tenant/main.yaml", uid: 10001,
		mounts:  "{name: tenant, mountPath: /etc/zuul/tenant, readOnly: true}",
		volumes: "{name: tenant, secret: {secretName: tenant}}",
	}
)

// site is a deployment of Zuul in its own namespace, with its config repository.
type site struct {
	shape
	ns, image, gitURL, zuulURL string
	replicas                   int
	socket                     string
	repo                       *gitserver.Repo
	zuul                       *zuul.Cluster
	// projects are those of the last commit.
	projects []string
	// data is the source of the volume at /var/lib/zuul, in YAML's flow style.
	data string
	// kubeconfig is the Job's own ServiceAccount, and ci one that has only the chart's Role for triggering.
	kubeconfig, ci string
}

// loadZuulImage puts the stand-in's image on the node. Its python3 answers as the Job's script would.
func loadZuulImage(t *testing.T) string {
	t.Helper()
	python := kratix.Files{"bin/python3": "#!/bin/sh\nexec zuul-scheduler print-stored\n"}
	return loadImage(t, "./test/zuul/zuul-scheduler", "zuul-scheduler", python.Layer(t))
}

// newSite has a repository with one project, "first", and as yet no scheduler and no release.
func newSite(t *testing.T, shape shape, image string, replicas int) *site {
	s := &site{
		shape: shape, ns: namespace(t), image: image, replicas: replicas,
		socket: "/var/lib/zuul/scheduler.socket", repo: gitserver.New(t), zuul: &zuul.Cluster{},
	}
	kubectl(t, "label", "namespace", s.ns, "pod-security.kubernetes.io/enforce=restricted")
	kubectl(t, "create", "rolebinding", "ci", "--role=zuul-trigger", "--serviceaccount="+s.ns+":default",
		"--namespace", s.ns)
	s.data, s.ci = "emptyDir: {}", s.logIn(t, "default")
	s.commit("first")

	serve := s.repo.HTTPS
	if shape == zuulOperator {
		serve = s.repo.SSH
	}
	var credentials map[string][]byte
	s.gitURL, credentials = serve(nodeIP)
	for name, data := range map[string]map[string][]byte{
		"git":    credentials,
		"tenant": {"main.yaml": []byte(zuul.TenantFile("first")), "notes.txt": []byte("another key")},
	} {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.ns, Name: name}, Data: data}
		must.Do(t, cluster.Client.Create(t.Context(), secret))
	}

	listener, err := net.Listen("tcp", nodeIP+":0")
	must.Do(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: s.zuul.Handler()}}
	server.Start()
	s.zuulURL = server.URL
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		if jams := s.zuul.Jams(); jams > 0 {
			t.Errorf("the socket was opened %d times without a whole command", jams)
		}
	})
	return s
}

// commit adds projects.
func (s *site) commit(projects ...string) string {
	s.projects = append(s.projects, projects...)
	return s.repo.Commit(zuul.Resources(s.projects...))
}

func (s *site) install(t *testing.T, set ...string) {
	t.Helper()
	s.installChart(t, inCheckout("charts/inlay-zuul"), set...)
}

func (s *site) installChart(t *testing.T, chart string, set ...string) {
	t.Helper()
	values := filepath.Join(t.TempDir(), "values.yaml")
	must.Do(t, os.WriteFile(values, fmt.Appendf(nil, `
selector: {matchLabels: {%s: zuul-scheduler}}
schedulerPods: [zuul-scheduler-0, zuul-scheduler-1]
path: %s
socket: %s
git: {url: %q, secretRef: {name: git}}
gatewayURL: https://sf.example.org
job: {args: [--lease-duration=5s], resources: {requests: {cpu: 10m}}}
`, s.labelKey, s.path, s.socket, s.gitURL), 0o600))
	helm(t, "upgrade", "--install", "zuul", chart, "--namespace", s.ns,
		"--values", values, "--set", strings.Join(set, ","))

	s.kubeconfig = s.logIn(t, "zuul-config-update")
}

// logIn returns a kubeconfig for a ServiceAccount.
func (s *site) logIn(t *testing.T, account string) string {
	t.Helper()
	config, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	must.Do(t, err)
	token := kubectl(t, "create", "token", account, "--namespace", s.ns)
	for name := range config.AuthInfos {
		config.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: strings.TrimSpace(token)}
	}
	path := filepath.Join(filepath.Dir(s.repo.Dir), account)
	must.Do(t, clientcmd.WriteToFile(*config, path))
	return path
}

// persist puts /var/lib/zuul on a PersistentVolume, for one replica.
func (s *site) persist(t *testing.T) {
	t.Helper()
	apply(t, s.ns, fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: %[1]s}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  local: {path: %[2]q}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {volumeName: %[1]s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`, s.ns, t.TempDir()))
	s.data = "persistentVolumeClaim: {claimName: data}"
}

// deploy starts the schedulers. labels and initContainers are in YAML's flow style.
func (s *site) deploy(t *testing.T, labels, initContainers string) {
	t.Helper()
	apply(t, s.ns, fmt.Sprintf(`
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: zuul-scheduler}
spec:
  replicas: %[1]d
  podManagementPolicy: Parallel
  selector: {matchLabels: {%[2]s: zuul-scheduler}}
  template:
    metadata: {labels: {%[2]s: zuul-scheduler, %[3]s}}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      securityContext: {runAsUser: %[4]d, runAsNonRoot: true, fsGroup: %[4]d, seccompProfile: {type: RuntimeDefault}}
      initContainers: [%[5]s]
      containers:
        - name: %[6]s
          image: %[7]s
          env:
            - {name: TENANT_CONFIG, value: %[8]s}
            - {name: COMMAND_SOCKET, value: %[9]s}
            - {name: ZUUL_CLUSTER, value: %[10]q}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /var/lib/zuul}, %[11]s]
      volumes: [{name: data, %[13]s}, %[12]s]
`, s.replicas, s.labelKey, labels, s.uid, initContainers, s.container, s.image,
		s.path, s.socket, s.zuulURL, s.mounts, s.volumes, s.data))
}

func (s *site) pods(t *testing.T) []corev1.Pod {
	t.Helper()
	return awaitPods(t, s.ns, s.labelKey+"=zuul-scheduler", s.replicas)
}

// identities changes if a scheduler's pod is replaced or its container restarts.
func (s *site) identities(t *testing.T) string {
	t.Helper()
	var ids []string
	for _, pod := range s.pods(t) {
		ids = append(ids, fmt.Sprint(pod.UID, " restarts: ", pod.Status.ContainerStatuses[0].RestartCount))
	}
	return strings.Join(ids, ", ")
}

func (s *site) restart(t *testing.T, pod string) {
	t.Helper()
	kubectl(t, "delete", "pod", pod, "--namespace", s.ns)
}

func (s *site) status(t *testing.T) v1alpha1.ZuulTenantConfigStatus {
	t.Helper()
	var config v1alpha1.ZuulTenantConfig
	must.Do(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: s.ns, Name: "zuul"}, &config))
	return config.Status
}

// awaitJobs waits until the release's Jobs have succeeded.
func (s *site) awaitJobs(t *testing.T) {
	t.Helper()
	var failed []string
	kube.Eventually(t, func() error {
		jobs, err := cluster.Clientset.BatchV1().Jobs(s.ns).List(t.Context(), metav1.ListOptions{})
		for _, job := range jobs.Items {
			if job.Status.Failed > 0 {
				failed = append(failed, job.Name)
			} else if job.Status.Succeeded == 0 {
				err = fmt.Errorf("job %s has not ended", job.Name)
			}
		}
		return err
	})
	if failed != nil {
		t.Fatalf("jobs failed: %v", failed)
	}
}

// wantFiles checks that each scheduler sees the applied file.
func (s *site) wantFiles(t *testing.T) {
	t.Helper()
	want := s.status(t).Applied.Digest
	for _, pod := range s.pods(t) {
		if got := "sha256:" + strings.Fields(execIn(t, &pod, s.container, "sha256sum", s.path))[0]; got != want {
			t.Fatalf("pod %s has %s, want the applied file %s", pod.Name, got, want)
		}
	}
}

// wantLoaded checks that Zuul runs the projects of the last commit, and that each scheduler has that file.
func (s *site) wantLoaded(t *testing.T) {
	t.Helper()
	want := []string{"local/config"}
	for _, project := range s.projects {
		want = append(want, "local/"+project)
	}
	slices.Sort(want)
	if !slices.Equal(s.zuul.Loaded(), want) {
		t.Fatalf("Zuul has %v, want %v", s.zuul.Loaded(), want)
	}
	s.wantFiles(t)
}

// wantCommands checks the commands that all schedulers together have got since the last check.
func (s *site) wantCommands(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, command := range s.zuul.TakeCommands() {
		got = append(got, strings.TrimSuffix(command.Line, "-reconfigure"))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the schedulers got the commands %q, want %q", got, want)
	}
}
