//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/programs"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

func withKratix(t *testing.T) kube.Space {
	t.Helper()
	crds := shareddata.Path(t, "kratix/crds")
	kubectl(t, "apply", "--server-side", "--filename", crds)
	kubectl(t, "wait", "--for=condition=Established", "--filename", crds)
	return kube.Space{Cluster: cluster, T: t}
}

func TestPromiseGuard(t *testing.T) {
	t.Parallel()
	s := withKratix(t)
	registry := kratix.StartRegistry(t, nodeIP)
	reference := registry.Push(t, "reader", kratix.Image(t, v1.Config{Cmd: []string{"sh", "-c", "./execute-pipeline"}},
		kratix.Files{"/execute-pipeline": "#!/bin/sh\nyq -i .a=1 " + kratix.StaticFile}))
	_, err := s.Write(kratix.Promise("reader", "promise.configure", kratix.Using(reference)))
	s.Refused(err, "/execute-pipeline:2: yq reads "+kratix.StaticFile, "inlay promise migrate")

	kratix.AdmitRealPromises(t, s.Client)
}

func TestPromiseMigratedGivesItsOldReaderTheSameDependencies(t *testing.T) {
	t.Parallel()
	s := withKratix(t)
	// A real Promise's dependencies, under a pipeline that edits them in place as another user.
	var promise, sample struct {
		APIVersion string         `json:"apiVersion"`
		Kind       string         `json:"kind"`
		Metadata   map[string]any `json:"metadata"`
		Spec       map[string]any `json:"spec"`
	}
	const reader = "sed -i s/^kind:/kind:/ " + kratix.StaticFile + " && echo >> " + kratix.StaticFile
	text := kratix.Promise("migrated", "promise.configure", kratix.Running(busyboxImage, reader))
	must.Do(t, yaml.Unmarshal([]byte(text), &promise))
	must.Do(t, yaml.Unmarshal(shareddata.Read(t, "kratix/promises/sample-redis-with-dependencies.yaml"), &sample))
	promise.Spec["dependencies"] = sample.Spec["dependencies"]
	original, err := yaml.Marshal(promise)
	must.Do(t, err)
	_, err = s.Write(string(original), client.DryRunAll)
	s.Refused(err, "sed reads")

	dir := t.TempDir()
	binary, err := programs.Build(t.Context(), "./cmd/inlay", dir)
	must.Do(t, err)
	archive := filepath.Join(dir, "image.tar")
	busybox, err := os.ReadFile("/bin/busybox")
	must.Do(t, err)
	base := filepath.Join(dir, "base.tar")
	must.Do(t, kratix.SaveBase(base, busybox))
	migrate := cluster.Command(t.Context(), binary, "promise", "migrate", "-f", "-", "-o", "json", "--no-images",
		"--base", base, "--image", "localhost/dependencies", "--archive", archive)
	migrate.Stdin = strings.NewReader(string(original))
	migrated, err := programs.Output(migrate)
	must.Do(t, err)
	must.Do(t, nodeCluster(t.Context(), "load", archive))
	_, err = s.Write(migrated, client.DryRunAll)
	must.Do(t, err)

	var result struct {
		Spec struct {
			Workflows struct {
				Promise struct {
					Configure []struct{ Spec corev1.PodSpec }
				}
			}
		}
	}
	must.Do(t, json.Unmarshal([]byte(migrated), &result, json.MatchCaseInsensitiveNames(true)))
	containers := result.Spec.Workflows.Promise.Configure[0].Spec.Containers
	containers[1].SecurityContext = kube.Restricted(1234)

	s.Name = namespace(t)
	s.Label("pod-security.kubernetes.io/enforce", "restricted")
	step := func(name, script string) corev1.Container {
		command := []string{"sh", "-c", script}
		return corev1.Container{Name: name, Image: busyboxImage, Command: command, SecurityContext: kube.Restricted(1234)}
	}
	output := step("output", "cd /kratix/output && test ! -e static && cat migrated_static/dependencies.yaml")
	printed, err := kube.Decode(runPipeline(s, "now", append(containers, output), corev1.PodSucceeded, "output"))
	must.Do(t, err)
	var got []any
	for _, object := range printed {
		got = append(got, object.Object)
	}
	gotJSON, err := json.Marshal(got, json.Deterministic(true))
	must.Do(t, err)
	wantJSON, err := json.Marshal(sample.Spec["dependencies"], json.Deterministic(true))
	must.Do(t, err)
	if diff := cmp.Diff(string(wantJSON), string(gotJSON)); diff != "" || len(got) == 0 {
		t.Errorf("the reader got other dependencies:\n%s", diff)
	}

	// Kratix before v0.67 wrote the file first, in a directory that the migration's user cannot change.
	oldKratix := func(content string) []corev1.Container {
		script := fmt.Sprintf("mkdir %s && echo %s > %s", filepath.Dir(kratix.StaticFile), content, kratix.StaticFile)
		list := step("list", "cd /kratix/output && find . -type f")
		return []corev1.Container{step("reader", script), containers[0], containers[2], list}
	}
	files := runPipeline(s, "old-kept", oldKratix("kind: Namespace"), corev1.PodSucceeded, "list")
	if want := "./migrated_static/dependencies.yaml\n"; files != want {
		t.Errorf("the output is %q, want %q", files, want)
	}
	s.Holds(runPipeline(s, "old-emptied", oldKratix(""), corev1.PodFailed, containers[0].Name), "Permission denied")
}

// runPipeline runs containers in a pod shaped as Kratix's, waits for it to end in a phase, and returns one's log.
func runPipeline(s kube.Space, name string, containers []corev1.Container, want corev1.PodPhase, logOf string) string {
	s.T.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers: []corev1.Container{{
			Name: "status-writer", Image: busyboxImage, Command: []string{"true"},
			SecurityContext: kube.Restricted(65532),
		}},
	}}
	var mounts []corev1.VolumeMount
	for _, volume := range []string{"input", "output", "metadata"} {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: "shared-" + volume})
		mounts = append(mounts, corev1.VolumeMount{
			Name: "shared-" + volume, MountPath: "/kratix/" + volume, ReadOnly: volume == "input",
		})
	}
	for _, c := range containers {
		c.VolumeMounts = mounts
		c.Env = []corev1.EnvVar{{Name: "KRATIX_PROMISE_NAME", Value: "migrated"}}
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, c)
	}
	s.Create(pod)
	kube.Eventually(s.T, func() error {
		s.Must(s.Get(name, pod))
		if pod.Status.Phase != want {
			return fmt.Errorf("pod %s is %s, want %s", name, pod.Status.Phase, want)
		}
		return nil
	})
	log, err := s.Kubectl(s.T.Context(), "logs", "--namespace", s.Name, name, "--container", logOf)
	s.Must(err)
	return log
}
