//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/nova"
)

const (
	prometheusFile = `path: /etc/config/prometheus.yml, format: yaml`
	prometheusBase = "global:\n  scrape_interval: 1m\n"
	// quietPeriod is how long the controller waits for inputs to settle.
	quietPeriod = 5 * time.Second
)

func prometheus(t *testing.T) string {
	const container = `command: [prometheus, --config.file=/etc/config/prometheus.yml, --storage.tsdb.path=/data, ` +
		`--web.enable-lifecycle], ` +
		`readinessProbe: {httpGet: {port: 9090, path: /-/ready}, periodSeconds: 1, timeoutSeconds: 5}`
	return onDebian(t, container, `mountPath: /etc/config`, "prometheus.yml", prometheusBase)
}

func prometheusConfig(t *testing.T, pod *corev1.Pod) func() (string, error) {
	return func() (string, error) { return callPod(t, http.MethodGet, pod, "9090/api/v1/status/config") }
}

func TestReloadFollowsTheChartsConfigMapWithNoSidecar(t *testing.T) {
	t.Parallel()
	s := space(t)
	s.Put(reloadConfig(prometheusFile, `global: {scrape_timeout: 7s}`) + prometheus(t))
	pod := startedPod(s)
	if len(pod.Spec.InitContainers) > 0 {
		t.Errorf("the pod has %v", pod.Spec.InitContainers)
	}
	// This does the work of the chart's own sidecar.
	reloaded := func() (string, error) {
		_, err := callPod(t, http.MethodPost, pod, "9090/-/reload")
		config, _ := prometheusConfig(t, pod)()
		return fmt.Sprint(err, config), nil
	}
	setBase := func(text string) { s.Put(configMap("etc", "prometheus.yml", text)) }

	setBase("global:\n  scrape_interval: 42s\n")
	awaitText(t, reloaded, "<nil>", "scrape_interval: 42s", "scrape_timeout: 7s")
	s.AwaitStatus("app", "Ready Applied 1/0/0")

	t.Log("Prometheus shrugs off a typo, and never sees a file that is not YAML.")
	setBase("global:\n  scrape_intervall: 43s\n")
	awaitText(t, reloaded, "scrape_intervall not found", "scrape_interval: 42s")
	setBase("global: [\n")
	s.AwaitStatus("app", "Stalled Refused")

	setBase(prometheusBase)
	awaitText(t, reloaded, "<nil>", "scrape_interval: 1m", "scrape_timeout: 7s")
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	wantUndisturbed(s, pod)
}

func TestReloadByPostAndARefusedFile(t *testing.T) {
	t.Parallel()
	s := space(t)
	const file = prometheusFile + `, reload: {httpPost: {port: 9090, path: /-/reload}}`
	s.Put(reloadConfig(file, `scrape_configs: [{job_name: first}]`) + prometheus(t))
	pod := startedPod(s)

	s.Put(reloadConfig(file, `scrape_configs: [{job_name: second}]`))
	written := time.Now()
	awaitText(t, prometheusConfig(t, pod), "job_name: second")
	t.Logf("Prometheus had the job %s after the quiet period.", time.Since(written)-quietPeriod)
	s.AwaitStatus("app", "Ready Applied 1/0/0")

	s.Put(reloadConfig(file, `scrape_configs: [{job: third}]`))
	s.AwaitStatus("app", "Stalled RolledBack", pod.Name, "500 Internal Server Error")
	s.Holds(execIn(t, pod, "main", "cat", "/etc/config/prometheus.yml"), "job_name: second")
	awaitText(t, func() (string, error) { return callPod(t, http.MethodGet, pod, "9090/metrics") },
		"prometheus_config_last_reload_successful 1")
	wantUndisturbed(s, pod)
}

func TestReloadHaltsAtARefusedBaseUntilThatIsChangedBack(t *testing.T) {
	t.Parallel()
	s := space(t)
	const file = prometheusFile + `, reload: {httpPost: {port: 9090, path: /-/reload}}`
	s.Put(reloadConfig(file, `scrape_configs: [{job_name: first}]`) + prometheus(t))
	pod := startedPod(s)

	s.Put(configMap("etc", "prometheus.yml", "globl: {}\n"))
	s.AwaitStatus("app", "Stalled Halted", "500 Internal Server Error")
	s.Put(configMap("etc", "prometheus.yml", prometheusBase))
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	wantUndisturbed(s, pod)
}

func TestReloadBySignalLosesNoRequest(t *testing.T) {
	t.Parallel()
	s := space(t)
	config := func(answer string) string {
		const conf = `daemon off; pid /nginx.pid; events {} http { access_log off; server { listen 80; return 200 %s; } }`
		return reloadConfig(`path: /etc/nginx.conf, reload: {signal: HUP}`, fmt.Sprintf(`override: "`+conf+`"`, answer))
	}
	const container = `command: [nginx, -e, stderr, -c, /etc/nginx.conf], ` +
		`readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 1}`
	s.Put(config("old") + onDebian(t, container, `mountPath: /etc/nginx.conf, subPath: nginx.conf`, "nginx.conf", ""))
	pod := startedPod(s)
	get := func() (string, error) { return callPod(t, http.MethodGet, pod, "80/") }

	var clients sync.WaitGroup
	var served atomic.Int64
	var done atomic.Bool
	for range 4 {
		clients.Go(func() {
			for ; !done.Load(); time.Sleep(5 * time.Millisecond) {
				if _, err := get(); err != nil {
					t.Error(err)
					return
				}
				served.Add(1)
			}
		})
	}
	defer clients.Wait()
	defer done.Store(true)
	s.Put(config("a-new-and-longer-answer"))
	awaitText(t, get, "a-new-and-longer-answer")
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	t.Logf("%d requests were served.", served.Load())
	// SIGHUP would have ended the bystander.
	wantUndisturbed(s, pod)
}

func TestReloadOfAnOsloServiceAndItsPolicy(t *testing.T) {
	t.Parallel()
	s := space(t)
	s.Create(nova.Schema(t, s.Name))
	config := func(options, rule string) string {
		return kube.PodConfig("app", `selector: {}, rollout: {healthyFor: 3s},
			files: {
				conf: {path: /etc/service/service.conf, schema: `+s.Name+`, reload: {signal: HUP}},
				policy: {path: /etc/service/policy.yaml, format: policy, reload: {}}},
			conf: {conf: {default: {`+options+`}}, policy: {read: "`+rule+`"}}`)
	}
	program, err := os.ReadFile("testdata/service.py")
	must.Do(t, err)
	const container = `command: [python3, /etc/service/service.py, --config-file, /etc/service/service.conf]`
	s.Put(config("debug: false", "role:admin") + onDebian(t, container, `mountPath: /etc/service`,
		"service.py", string(program), "service.conf", "[DEFAULT]\nuse_stderr = true\n", "policy.yaml", "{}"))
	pod := startedPod(s)
	awaitText(t, logOf(s, pod), "may read: False")

	s.Holds(inlayDiff(s, config("debug: true", "role:reader")), "would reload, with no restart")
	s.Holds(inlayDiff(s, config("debug: true, host: other", "role:reader")), ") would restart")
	s.Put(config("debug: true", "role:reader"))
	awaitText(t, logOf(s, pod), "DEBUG service [-] details", "may read: True")
	s.AwaitStatus("app", "Ready Applied 1/0/0")
	wantUndisturbed(s, pod)

	t.Log("An option that is not mutable restarts it.")
	s.Put(config("debug: true, host: other", "role:reader"))
	kube.Eventually(t, func() error {
		if awaitPods(t, s.Name, "app=app", 1)[0].UID == pod.UID {
			return errors.New("the pod is the same")
		}
		return nil
	})
}

// fleet returns a restricted Deployment whose program prints each file that it loads, and ends if that is harmful.
func fleet(replicas int) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: %d
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      terminationGracePeriodSeconds: 0
      securityContext: {runAsUser: 4711}
      containers:
      - name: main
        image: %s
        command:
        - sh
        - -c
        - |
          echo $$$$ >/dev/shm/pid
          load() { grep -v harmful /etc/f || exit 1; }
          trap load HUP
          load
          sleep 1d &
          while :; do wait; done
        resources: {limits: {cpu: 10m, memory: 32Mi}}
        securityContext: %s
`, replicas, busyboxImage, restrictedContext)
}

func fleetConfig(content string) string {
	return reloadConfig(`path: /etc/f, reload: {signal: HUP}`, `override: "`+content+`\n"`)
}

func TestReloadTriesOnePodFirst(t *testing.T) {
	t.Parallel()
	const replicas = 20
	s := space(t)
	s.Label("pod-security.kubernetes.io/enforce", "restricted")
	s.Put(fleetConfig("first") + fleet(replicas))
	pods := awaitPods(t, s.Name, "app=app", replicas)
	s.AwaitStatus("app", "Ready Applied 20/0/0")
	status := execIn(t, &pods[0], "main", "sh", "-c", "grep VmRSS /proc/$(pidof inlay-agent)/status")
	kiB, err := strconv.Atoi(strings.Fields(status)[1])
	t.Logf("The sidecar rests at %d KiB.", kiB)
	if err != nil || kiB > 10<<10 || pods[0].Status.QOSClass != corev1.PodQOSGuaranteed {
		t.Errorf("the pod is %s, and its sidecar has %s", pods[0].Status.QOSClass, status)
	}

	// A busy kubelet can take some seconds to report a crash, so this step waits as long as it does by default.
	s.Put(strings.Replace(fleetConfig("harmful"), "healthyFor: 3s", "healthyFor: 30s", 1))
	s.AwaitStatus("app", "Stalled RolledBack")
	harmed := 0
	for _, pod := range awaitPods(t, s.Name, "app=app", replicas) {
		harmed += min(1, int(pod.Status.ContainerStatuses[0].RestartCount))
	}
	if harmed != 1 {
		t.Errorf("%d pods saw the harmful file", harmed)
	}

	t.Log("A good change reaches them all, and a pod that is created in the middle.")
	s.Put(fleetConfig("second"))
	s.AwaitStatus("app", "Reconciling")
	s.Delete(pods[0].Name, &corev1.Pod{})
	s.AwaitStatus("app", "Ready Applied 20/0/0")
	for _, pod := range awaitPods(t, s.Name, "app=app", replicas) {
		awaitText(t, logOf(s, &pod), "second")
	}
	for _, pod := range pods[1:] {
		s.Must(s.Get(pod.Name, &corev1.Pod{}))
	}
}

func TestReloadOfAHarmfulSecretWithAnEditHarmsOnePod(t *testing.T) {
	t.Parallel()
	s := space(t)
	config := func(option string) string {
		return kube.PodConfig("app", `selector: {}, files: {f: {path: /etc/f, format: oslo, base: {empty: true},
			reload: {signal: HUP}}}, conf: {f: {default: {`+option+`: `+fromDB+`}}}`)
	}
	touchy := strings.Replace(fleet(3), "grep -v harmful /etc/f || exit 1", "! grep harmful /etc/f || exit 1", 1)
	s.Put(kube.Secret("db", "password", "one") + config("old") + touchy)
	s.AwaitStatus("app", "Ready Applied 3/0/0")

	s.Put(kube.Secret("db", "password", "harmful") + config("new"))
	s.AwaitStatus("app", "Stalled RolledBack")
	s.AwaitStatus("app", "Even without that version", "Look for a Secret")
	s.Put(kube.Secret("db", "password", "one"))
	s.AwaitStatus("app", "Stalled RolledBack 3/0/0")
	harmed := 0
	for _, pod := range awaitPods(t, s.Name, "app=app", 3) {
		harmed += min(1, int(pod.Status.ContainerStatuses[0].RestartCount))
		s.Holds(execIn(t, &pod, "main", "cat", "/etc/f"), "old = one")
	}
	if harmed != 1 {
		t.Errorf("%d pods saw the harmful value", harmed)
	}
}

func TestReloadLetsAJobFinish(t *testing.T) {
	t.Parallel()
	s := space(t)
	s.Put(fleetConfig("first") + `---
apiVersion: batch/v1
kind: Job
metadata: {name: job}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "` + busyboxImage + `", command: [grep, first, /etc/f]}]`)
	kubectl(t, "wait", "--namespace", s.Name, "--for=condition=Complete", "job/job", "--timeout=2m")
}

func TestReloadedFileOutlastsInlay(t *testing.T) {
	s := space(t)
	s.Put(fleetConfig("first") + fleet(1))
	pod := startedPod(s)
	s.Put(fleetConfig("second"))
	awaitText(t, logOf(s, pod), "second")
	s.AwaitStatus("app", "Ready Applied 1/0/0")

	restoreInlay(t)
	kubectl(t, "delete", "deployment/inlay", "--namespace", kube.InlayNamespace, "--cascade=foreground")
	// The exec may end with its container.
	_, _ = s.Kubectl(t.Context(), "exec", "--namespace", s.Name, pod.Name, "--", "sh", "-c", "kill $(cat /dev/shm/pid)")
	kubectl(t, "wait", "--namespace", s.Name, "pod/"+pod.Name, "--timeout=2m",
		"--for=jsonpath={.status.containerStatuses[0].restartCount}=1")
	awaitPods(t, s.Name, "app=app", 1)
	awaitText(t, logOf(s, pod), "\n")
	if got, err := logOf(s, pod)(); got != "second\n" {
		t.Errorf("the restarted container read %q: %v", got, err)
	}
}
