package inputs

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/test/must"
)

func TestHealth(t *testing.T) {
	const (
		ready   = `conditions: [{type: Ready, status: "True"}], `
		running = `state: {running: {}}`
		backOff = `state: {waiting: {reason: CrashLoopBackOff}},
			lastState: {terminated: {exitCode: 1, reason: Error, message: s3cret}}`
	)
	for _, test := range []struct{ status, want string }{
		{ready + `containerStatuses: [{name: a, ready: true, ` + running + `}]`, "ready=true crash=false "},
		{
			ready + `containerStatuses: [{name: a, ready: true, restartCount: 9, ` + running + `}]`,
			"ready=true crash=false ",
		},
		{
			`containerStatuses: [{name: a, restartCount: 1, ` + backOff + `}]`,
			"ready=false crash=false container a ended with exit code 1 (Error)",
		},
		{
			`containerStatuses: [{name: a, restartCount: 2, ` + backOff + `}]`,
			"ready=false crash=true container a ended with exit code 1 (Error)",
		},
		{
			`containerStatuses: [{name: a, ` + running + `}, {name: b, restartCount: 2, ` + backOff + `}]`,
			"ready=false crash=true container b ended with exit code 1 (Error)",
		},
		{
			`initContainerStatuses: [{name: i, restartCount: 2, ` + backOff + `}]`,
			"ready=false crash=true container i ended with exit code 1 (Error)",
		},
		{
			`initContainerStatuses: [{name: i, restartCount: 5, state: {terminated: {exitCode: 0}}}],
			containerStatuses: [{name: a, ` + running + `}]`,
			"ready=false crash=false container a runs, but its probe does not pass",
		},
		{
			`conditions: [{type: PodScheduled, status: "False", message: no room}]`,
			"ready=false crash=false it is not scheduled: no room",
		},
	} {
		var pod corev1.Pod
		must.Do(t, yaml.UnmarshalStrict([]byte("status: {"+test.status+"}"), &pod))
		h := healthOf(&pod)
		got := fmt.Sprintf("ready=%t crash=%t %s", h.Ready, h.CrashLoop, h.Detail)
		if got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.status, got, test.want)
		}
	}
}

func TestRestartEndsAReadyPodsStableTime(t *testing.T) {
	var pod corev1.Pod
	must.Do(t, yaml.UnmarshalStrict([]byte(`status:
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2030-01-01T00:00:00Z"}]
  containerStatuses:
  - {name: a, ready: true, restartCount: 1, state: {running: {startedAt: "2031-01-01T00:00:00Z"}}}`), &pod))
	if since := healthOf(&pod).Since.UTC(); since.Year() != 2031 {
		t.Errorf("it counts as ready since %v", since)
	}
}

func TestConfigMapThatIsOnlyMountedIsHeldWithoutItsValues(t *testing.T) {
	object := keysOf(
		&corev1.ConfigMap{Data: map[string]string{"large": "text"}, BinaryData: map[string][]byte{"blob": {1}}},
	)
	if got := fmt.Sprint(object.Data); got != "map[blob:[] large:[]]" {
		t.Errorf("got %s", got)
	}
}

func TestTemplateID(t *testing.T) {
	podLabels := map[string]string{"controller-revision-hash": "r"}
	for owner, want := range map[plan.Owner]string{
		{}: "",
		{APIVersion: "apps/v1", Kind: "ReplicaSet", UID: "u"}:  "u",
		{APIVersion: "batch/v1", Kind: "Job", UID: "u"}:        "u",
		{APIVersion: "apps/v1", Kind: "StatefulSet", UID: "u"}: "u/r",
		{APIVersion: "apps/v1", Kind: "DaemonSet", UID: "u"}:   "u/r",
	} {
		if got := TemplateID(owner, podLabels); got != want {
			t.Errorf("%s: got %q, want %q", owner.Kind, got, want)
		}
	}
}
