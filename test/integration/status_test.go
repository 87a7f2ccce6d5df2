package integration

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/nova"
	"github.com/inlay-k8s/inlay/test/programs"
)

func (s podSpace) inlayStatus(args ...string) string {
	s.T.Helper()
	binary, err := cluster.Binary()
	s.Must(err)
	out, err := programs.Output(s.Command(s.T.Context(), binary, append([]string{"status", "-n", s.Name}, args...)...))
	s.Must(err)
	return out
}

// awaitEvents returns the namespace's events once they hold text.
func (s podSpace) awaitEvents(text string) (all string) {
	s.T.Helper()
	kube.Eventually(s.T, func() error {
		var events eventsv1.EventList
		err := s.Client.List(s.T.Context(), &events, client.InNamespace(s.Name))
		all = ""
		for _, e := range events.Items {
			all += fmt.Sprintln(e.Type, e.Reason, e.Note)
		}
		if !strings.Contains(all, text) {
			return fmt.Errorf("no event holds %q: %s: %w", text, all, err)
		}
		return nil
	})
	return all
}

func TestStatusCountsCurrentStaleAndMissedPods(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	missed, other := s.run(), s.run(labels.Set{"app": "other"})
	s.Put(kube.PodConfig("app", appSpec+`conf: {app: {default: {debug: false}}}`))
	stale := s.run()
	s.Put(kube.PodConfig("app", debugOn) + kube.PodConfig("gpu", `selector: {}, nodeSelector: {gpu: "true"}`))
	current := s.run()
	s.run()

	s.AwaitStatus("app", "Stalled PodsBehind 2/1/1",
		"Pod/"+stale.Name+" is not restarted: no controller would create it again")
	s.awaitEvents("Warning PodsBehind")
	table, err := s.Kubectl(t.Context(), "get", "podconfig", "app", "-n", s.Name)
	s.Must(err)
	s.Holds(strings.Join(strings.Fields(table), " "), "NAME READY CURRENT STALE MISSED STATUS AGE app False 2 1 1")
	n, err := inlay.Metric(t.Context(), "inlay_pods", `namespace="`+s.Name+`"`, `config="app"`, `state="current"`)
	if n != 2 {
		t.Errorf("the metric counts %v current pods: %v", n, err)
	}

	s.Holds(strings.Join(strings.Fields(s.inlayStatus()), " "), "PodConfig/app False 2 1 1",
		"pod "+stale.Name+": stale: it would now get other content in "+appConf,
		"pod "+missed.Name+": missed: created before", "Webhook: answers")
	s.Holds(s.inlayStatus(current.Name), "current: it has "+appConf+" in main",
		"not selected: the config has a nodeSelector, and the pod's node was not known")
	s.Holds(s.inlayStatus(other.Name, "-o", "json"), `"why": "the pod's labels do not meet app=x"`)

	s.Delete(missed.Name, &corev1.Pod{})
	s.Delete(stale.Name, &corev1.Pod{})
	if status := s.AwaitStatus("app", "Ready Applied 2/0/0"); len(status.Conditions) != 1 {
		t.Errorf("only Ready should be left: %v", status.Conditions)
	}
}

func TestPodsStayCurrentWhileTheyWouldGetTheSame(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn))
	pod := s.run()

	// The base is made anew, with another key beside it, and a layer sets what is set already.
	s.Delete("etc", &corev1.Secret{})
	s.Put(kube.Secret("etc", "app.conf", appBase, "unrelated", "x") + kube.PodConfig("same", debugOn))
	if revisionOf(s.run()) == revisionOf(pod) {
		t.Fatal("the test needs the revision's name to change")
	}
	s.AwaitStatus("same", "Ready Applied 2/0/0")
	s.AwaitStatus("app", "Ready Applied 2/0/0")
}

func (s podSpace) awaitPreview(name string) (status v1alpha1.PodConfigStatus) {
	s.T.Helper()
	kube.Eventually(s.T, func() error {
		if status = s.AwaitStatus(name, "Ready Preview 0/0/0"); len(status.Preview) == 0 {
			return errors.New("the preview is empty")
		}
		return nil
	})
	return status
}

func TestPreviewReportsAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn+`, preview: true, env: [{name: A, value: b}]`))
	pod := s.run()
	if s.conf(pod) != appBase || len(s.revisions()) > 0 {
		t.Error("a preview changed a pod")
	}
	s.Holds(strings.Join(s.awaitPreview("app").Preview, "\n"),
		fmt.Sprintf("pod %[1]s: env A added in main\npod %[1]s: file %s changed in main\n  + [DEFAULT] debug: true",
			pod.Name, appConf))
}

func TestNamespaceIsLabelledWhileItHoldsAConfig(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	await := func(want string) {
		kube.Eventually(t, func() error {
			var ns corev1.Namespace
			if err := s.Get(s.Name, &ns); err != nil || ns.Labels[v1alpha1.EnforcedLabel] != want {
				return fmt.Errorf("labels are %v: %w", ns.Labels, err)
			}
			return nil
		})
	}
	s.Put(kube.PodConfig("app", debugOn))
	await("true")
	s.Label(v1alpha1.EnforcedLabel, "false")
	await("true")
	s.Delete("app", &v1alpha1.PodConfig{})
	await("")
}

func TestNoSecretValueShowsAnywhere(t *testing.T) {
	t.Parallel()
	const canary = "c4n4ry"
	s := newPodSpace(t)
	s.Create(nova.Schema(t, s.Name))
	s.Put(kube.Secret("etc", "app.conf", "[DEFAULT]\ndebug = "+canary+"\nhost = $"+canary+"\n") +
		kube.Secret("db", "port", "80", "password", canary))
	spec := `selector: {}, files: {app: {path: ` + appConf + `, schema: ` + s.Name + `}}, `
	fromSecret := func(option, key string) string {
		return `conf: {app: {default: {` + option + `: {secretKeyRef: {name: db, key: ` + key + `}}}}}`
	}
	seen := s.Put(kube.PodConfig("app", spec+fromSecret("metadata_listen_port", "port")))
	pod := s.run()
	seen += s.Put(kube.PodConfig("preview", spec+"preview: true, priority: 1, "+fromSecret("host", "password")))
	seen += fmt.Sprint(s.awaitPreview("preview"))

	_, err := s.Write(kube.PodConfig("bad", spec+fromSecret("metadata_workers", "password")))
	s.Refused(err, "metadata_workers")
	s.Put(kube.Secret("db", "port", canary, "password", canary))
	refusal := s.try(s.appPod())
	s.Refused(refusal, "metadata_listen_port")
	seen += fmt.Sprint(err, refusal, pod, s.AwaitStatus("app", "Stalled Refused 0/1/0"), s.awaitEvents("Warning Refused"),
		s.inlayStatus(), inlay.Logs())
	if i := strings.Index(seen, canary); i >= 0 {
		t.Errorf("the canary shows in: %s", seen[max(0, i-200):i+len(canary)])
	}
}
