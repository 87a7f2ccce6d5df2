package plan_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

const (
	mountsDirectory = `volumeMounts: [{name: etc, mountPath: /etc}]`
	mountsFile      = `volumeMounts: [{name: etc, mountPath: /etc/a.conf, subPath: a.conf}]`
)

func reloadPod(t *testing.T, spec string) []byte {
	t.Helper()
	return podJSON(t, `spec: {volumes: [{name: etc, configMap: {name: etc}}], `+spec+`}`)
}

func fileConfig(t *testing.T, settings string) *plan.Configs {
	t.Helper()
	return specs(t, `{selector: {}, files: {f: {path: /etc/a.conf, `+settings+`}}}`)
}

func recordOf(pod *corev1.Pod) *plan.Record {
	return plan.ParseRecord(pod.Annotations[v1alpha1.RevisionsAnnotation])
}

func TestWhatChangingInPlaceCosts(t *testing.T) {
	const (
		directory = `containers: [{name: c, ` + mountsDirectory + `}]`
		file      = `containers: [{name: c, ` + mountsFile + `}]`
		sidecar   = "inlay-place inlay-reload"
	)
	for name, test := range map[string]struct {
		pod, file       string
		containers      string
		live, sharesPID bool
	}{
		"a directory":    {directory, ``, "", true, false},
		"a subPath":      {file, ``, "", false, false},
		"its own mode":   {directory, `mode: "0400"`, "", false, false},
		"a named base":   {directory, `base: {configMapKeyRef: {name: etc, key: b.conf}}`, "", false, false},
		"a watcher":      {directory, `reload: {}`, sidecar, true, false},
		"a post":         {file, `reload: {httpPost: {port: 1, path: /}}`, sidecar, true, false},
		"a signal":       {file, `reload: {signal: HUP}`, sidecar, true, true},
		"the host's PID": {`hostPID: true, ` + file, `reload: {signal: HUP}`, sidecar, true, false},
		"a Job":          {`restartPolicy: Never, ` + file, `reload: {signal: HUP}`, "", false, false},
		"an init container": {
			`initContainers: [{name: before}, {name: reader, ` + mountsFile + `}], ` + file, `reload: {}`,
			"inlay-place before inlay-reload reader", true, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			pod := admit(t, reloadPod(t, test.pod), fileConfig(t, test.file))
			containers, live := initContainerNames(pod), recordOf(pod).Files[0].Live != ""
			sharesPID := ptr.Deref(pod.Spec.ShareProcessNamespace, false)
			if containers != test.containers || live != test.live || sharesPID != test.sharesPID {
				t.Errorf("got the containers %q, live %t and a shared namespace %t", containers, live, sharesPID)
			}
		})
	}
}

func TestSidecarsLogStaysOutOfThePodsStatus(t *testing.T) {
	pod := admit(t, reloadPod(t, `containers: [{name: c, `+mountsFile+`}]`), fileConfig(t, `reload: {}`))
	sidecar := pod.Spec.InitContainers[1]
	if sidecar.Name != "inlay-reload" || sidecar.TerminationMessagePolicy != "File" {
		t.Errorf("%s has the policy %s", sidecar.Name, sidecar.TerminationMessagePolicy)
	}
}

func TestPodsForWhichReloadCannotWorkAreRefused(t *testing.T) {
	const two = `containers: [{name: a, image: a, ` + mountsFile + `}, {name: b, image: b, ` + mountsFile + `}]`
	const one = `containers: [{name: c, ` + mountsDirectory + `}]`
	for name, test := range map[string]struct{ pod, file, want string }{
		"Windows":           {`os: {name: windows}, ` + one, `reload: {}`, "this is a Windows pod"},
		"the image's file":  {`containers: [{name: c}]`, `reload: {}`, "is read only when the pod starts"},
		"an owner":          {one, `reload: {}, owner: {uid: 1}`, "remove owner and readOnly"},
		"an owned sibling":  {one, `reload: {}}, g: {path: /etc/b.conf, readOnly: false`, "/etc/b.conf, in the same"},
		"two ways":          {one, `reload: {signal: HUP, httpPost: {port: 1, path: /}}`, "at most one"},
		"signals two users": {two, `reload: {signal: HUP}`, `"a" and "b" may run as different users`},
		"a private file":    {two, `reload: {}, mode: "0440"`, `"a" and "b" may run as different users`},
		"a public file":     {two, `reload: {}`, ""},
		"one user":          {`securityContext: {runAsUser: 7}, ` + two, `reload: {signal: HUP}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got := planFor(t, reloadPod(t, test.pod), fileConfig(t, test.file)).Findings.Refusal()
			if !strings.Contains(got, test.want) || test.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
