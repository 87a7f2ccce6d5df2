//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/programs"
)

// These tests leave every setting of the rollout at its default, unless they say otherwise.

// fragile is workload with a program that ends at once unless its driver is good.
func fragile(kind, name, more string) string {
	const program = `[sh, -c, "grep -q 'driver = good' /etc/app.conf && exec sleep 86400; echo no such driver; exit 3"]`
	return strings.Replace(workload(kind, name, more), `[sleep, "86400"]`, program, 1)
}

func driverConfig(driver string) string {
	return kube.PodConfig("app", `selector: {}, files: {app: {path: /etc/app.conf, format: oslo}},
		conf: {app: {default: {driver: `+driver+`}}}`)
}

// startFragile returns once that many pods run with a good driver.
func startFragile(t *testing.T, workloads string, pods int) kube.Space {
	t.Helper()
	s := space(t)
	s.Put(kube.Secret("etc", "app.conf", baseConf) + driverConfig("good") + workloads)
	s.AwaitStatus("app", fmt.Sprintf("Ready Applied %d/0/0", pods))
	return s
}

// awaitFirstCrash returns the time at which a container ended.
func awaitFirstCrash(s kube.Space) (crashed time.Time) {
	s.T.Helper()
	kube.Eventually(s.T, func() error {
		var pods corev1.PodList
		s.Must(s.Client.List(s.T.Context(), &pods, client.InNamespace(s.Name)))
		for _, pod := range pods.Items {
			for _, c := range pod.Status.ContainerStatuses {
				for _, ended := range []*corev1.ContainerStateTerminated{c.LastTerminationState.Terminated, c.State.Terminated} {
					if ended != nil && ended.ExitCode == 3 {
						crashed = ended.FinishedAt.Time
						return nil
					}
				}
			}
		}
		return fmt.Errorf("none of %d pods has crashed", len(pods.Items))
	})
	return crashed
}

func podNames(pods []corev1.Pod) []string {
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Name+"/"+string(pod.UID))
	}
	return names
}

// rolloutStatus returns what `inlay rollout status --wait` prints, and whether it succeeds.
func rolloutStatus(s kube.Space) (string, bool) {
	args := []string{"rollout", "status", "app", "--wait", "--timeout=2m", "--namespace", s.Name}
	out, err := exec.CommandContext(s.T.Context(), inCheckout("bin/linux/inlay"), args...).CombinedOutput()
	return string(out), err == nil
}

// This test runs alone, because it times a kubelet that the others would keep busy.
func TestRolloutOfACrashReachesOneWorkloadOfTwenty(t *testing.T) {
	var workloads strings.Builder
	for i := range 20 {
		workloads.WriteString(fragile("Deployment", fmt.Sprintf("app-%02d", i), ""))
	}
	s := startFragile(t, workloads.String(), 20)
	others := podNames(awaitPods(t, s.Name, "app!=app-00", 19))

	s.Put(driverConfig("typo"))
	crashed := awaitFirstCrash(s)
	s.AwaitStatus("app", "Stalled RolledBack 20/0/0", "pod app-00-", "crash-loops", "exit code 3")
	awaitPods(t, s.Name, "app=app-00", 1)
	took := time.Since(crashed).Round(time.Second)
	t.Logf("The workload was back %v after its first crash.", took)
	if took > time.Minute {
		t.Error("that is over a minute")
	}
	if now := podNames(awaitPods(t, s.Name, "app!=app-00", 19)); !slices.Equal(now, others) {
		t.Errorf("the other pods were %v, and are %v", others, now)
	}
	out, succeeded := rolloutStatus(s)
	s.Holds(fmt.Sprint(succeeded, out), "false", "RolledBack", "no such driver")
}

func TestRolloutOfACrashHealsEachKindOfWorkload(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		workload string
		pods     int
	}{
		"StatefulSet": {fragile("StatefulSet", "app", "replicas: 2"), 2},
		"DaemonSet":   {fragile("DaemonSet", "app", ""), 1},
		"Recreate":    {fragile("Deployment", "app", "strategy: {type: Recreate}"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startFragile(t, test.workload, test.pods)
			s.Put(driverConfig("typo"))
			s.AwaitStatus("app", fmt.Sprintf("Stalled RolledBack %d/0/0", test.pods))
			awaitConf(s, baseConf+"driver = good\n", test.pods, "app")
		})
	}
}

func TestRolloutGivesDeletedPodsTheirOldFile(t *testing.T) {
	t.Parallel()
	// With a probe the new pod is never ready, so the trial lasts.
	probed := strings.Replace(workload("Deployment", "app", "replicas: 2"), "command:",
		`readinessProbe: {exec: {command: [grep, -q, good, /etc/app.conf]}, periodSeconds: 2}, command:`, 1)
	s := startFragile(t, probed, 2)
	var sets appsv1.ReplicaSetList
	s.Must(s.Client.List(t.Context(), &sets, client.InNamespace(s.Name)))
	old := appsv1.DefaultDeploymentUniqueLabelKey + "=" + sets.Items[0].Labels[appsv1.DefaultDeploymentUniqueLabelKey]

	s.Put(driverConfig("typo"))
	for _, status := range []string{"RollingOut", "RollingOut 1/2/0"} {
		kubectl(t, "delete", "pods", "--namespace", s.Name, "--selector", old)
		awaitPods(t, s.Name, old, 2)
		s.AwaitStatus("app", status)
	}
	kubectl(t, "delete", "pods", "--namespace", s.Name, "--selector", old)
	awaitPods(t, s.Name, old, 2)
}

func TestRolloutUndoAndPartitionWorkAsForAnImage(t *testing.T) {
	t.Parallel()
	s := startFragile(t, fragile("Deployment", "web", "")+
		fragile("StatefulSet", "db", "replicas: 2\n  updateStrategy: {rollingUpdate: {partition: 1}}"), 3)
	s.Put(strings.Replace(driverConfig("goodness"), "selector:", "rollout: {healthyFor: 1s}, selector:", 1))
	s.AwaitStatus("app", "Stalled PodsBehind 2/1/0", "StatefulSet/db is not restarted: its partition")

	kubectl(t, "rollout", "undo", "deployment/web", "--namespace", s.Name)
	s.Delete("db-0", new(corev1.Pod))
	awaitConf(s, baseConf+"driver = good\n", 1, "web")
	s.AwaitStatus("app", "Stalled PodsBehind 1/2/0", "Deployment/web is not restarted: it was taken back")
	first := awaitPods(t, s.Name, appsv1.StatefulSetPodNameLabel+"=db-0", 1)[0]
	s.Holds(execIn(t, &first, "main", "cat", "/etc/app.conf"), "driver = good\n")
}

var libraryPath = regexp.MustCompile(`(/\S+) \(0x`)

// imageOf puts an image on the node that holds busybox and one of this machine's programs, with its libraries.
func imageOf(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	must.Do(t, err)
	libraries, _ := programs.Output(exec.CommandContext(t.Context(), "ldd", path)) // It fails for a static program.
	files := kratix.Files{
		"etc/passwd": "root:x:0:0::/:\nnobody:x:65534:65534::/:\n", "etc/group": "root:x:0:\nnogroup:x:65534:\n",
		"var/lib/nginx/.keep": "", "run/.keep": "",
	}
	sources := map[string]string{"bin/" + program: path}
	for _, match := range libraryPath.FindAllStringSubmatch(libraries, -1) {
		sources[match[1][1:]] = match[1]
	}
	for name, source := range sources {
		data, err := os.ReadFile(source)
		must.Do(t, err)
		files[name] = string(data)
	}
	return loadLayers(t, "check-"+program, v1.Config{Env: []string{"PATH=/bin"}}, busyboxLayer(t), files.Layer(t))
}

func TestRolloutStopsAtAFileThatTheProgramsCheckRejects(t *testing.T) {
	t.Parallel()
	for program, test := range map[string]struct{ args, base, good, bad, complaint string }{
		"promtool": {
			"check, config", "global:\n  scrape_interval: 1m\n", "rule_files: []", "rule_flies: []", "rule_flies",
		},
		"nginx": {
			"-e, stderr, -t, -c", "events {}\n", "worker_processes 2;", "workers 2;", "unknown directive",
		},
		"haproxy": {
			"-c, -f", "defaults\n  timeout client 5s\nfrontend web\n  bind :8080\n", "backend a", "bakcend a", "unknown keyword",
		},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			config := func(line string) string {
				return kube.PodConfig("app", fmt.Sprintf(`selector: {}, rollout: {healthyFor: 1s}, conf: {app: {misc: %q}},
					files: {app: {path: /etc/app.conf, format: raw, check: [%s, %s, /etc/app.conf]}}`, line, program, test.args))
			}
			s := space(t)
			s.Put(kube.Secret("etc", "app.conf", test.base) +
				strings.Replace(workload("Deployment", "app", ""), busyboxImage, imageOf(t, program), 1))
			awaitPods(t, s.Name, "app=app", 1)
			s.Put(config(test.good))
			s.AwaitStatus("app", "Ready Applied 1/0/0")
			before := podNames(awaitPods(t, s.Name, "app=app", 1))

			s.Put(config(test.bad))
			s.AwaitStatus("app", "Stalled CheckFailed 1/0/0", "exit code 1", "kubectl logs")
			s.Holds(kubectl(t, "logs", "--namespace", s.Name, "--selector", v1alpha1.CheckLabel), test.complaint)
			if now := podNames(awaitPods(t, s.Name, "app=app", 1)); !slices.Equal(now, before) {
				t.Errorf("the pod was %v, and is %v", before, now)
			}
		})
	}
}

func TestRolloutOfAHelmUpgradeEndsWithTheImageAndTheConfig(t *testing.T) {
	t.Parallel()
	s := space(t)
	// Each release's program ends at once unless it has that release's base and driver.
	app := strings.NewReplacer(busyboxImage, "{{ .Values.image }}", "driver = good", "driver = v{{ .Values.n }}").
		Replace(fragile("Deployment", "app", "replicas: 2"))
	base := "{apiVersion: v1, kind: Secret, metadata: {name: etc}, " +
		"stringData: {app.conf: \"[DEFAULT]\\nbase = {{ .Values.n }}\\n\"}}\n"
	config := strings.Replace(driverConfig("v{{ .Values.n }} "), "selector:", "rollout: {healthyFor: 1s}, selector:", 1)
	chart := t.TempDir()
	must.Do(t, os.Mkdir(filepath.Join(chart, "templates"), 0o755))
	const metadata = "{apiVersion: v2, name: app, version: 1.0.0}"
	must.Do(t, os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte(metadata), 0o644))
	must.Do(t, os.WriteFile(filepath.Join(chart, "templates", "all.yaml"), []byte("---\n"+base+app+config), 0o644))

	// Helm writes the Deployment before the PodConfig. The last round has the other order.
	for n, image := range []string{busyboxImage, loadImage(t, "./cmd/inlay-agent", "next"), busyboxImage} {
		if n == 2 {
			_, err := s.Write(strings.ReplaceAll(config, "{{ .Values.n }}", "2"))
			s.Must(err)
		}
		helm(t, "upgrade", "--install", "app", chart, "--namespace", s.Name, "--set", fmt.Sprintf("n=%d,image=%s", n, image))
		awaitConf(s, fmt.Sprintf("[DEFAULT]\nbase = %d\ndriver = v%[1]d\n", n), 2, "app")
		s.AwaitStatus("app", "Ready Applied 2/0/0")
		for _, pod := range awaitPods(t, s.Name, "app=app", 2) {
			s.Holds(pod.Spec.Containers[0].Image, image)
		}
	}
}

func TestRolloutSaysThatACheckIsNotInTheImage(t *testing.T) {
	t.Parallel()
	s := space(t)
	s.Put(kube.Secret("etc", "app.conf", baseConf) + workload("Deployment", "app", ""))
	awaitPods(t, s.Name, "app=app", 1)
	s.Put(kube.PodConfig("app", `selector: {}, conf: {app: {misc: "a = 1"}},
		files: {app: {path: /etc/app.conf, format: raw, check: [promtool]}}`))
	s.AwaitStatus("app", "Stalled CheckFailed", "its command did not start; is that in the container's image?")
}
