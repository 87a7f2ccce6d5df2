package integration

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/nova"
	"github.com/inlay-k8s/inlay/test/podgen"
)

func TestOnePodConfigTurnsOnDebugInEveryNovaWorkload(t *testing.T) {
	t.Parallel()
	const path = "/etc/nova/nova.conf"
	s := newPodSpace(t)
	s.Create(nova.Schema(t, s.Name))
	for _, secret := range nova.Secrets(t, s.Name) {
		s.Create(secret)
	}
	s.Put(kube.PodConfig("nova", `selector: {matchLabels: {application: nova}},
		files: {nova_conf: {path: `+path+`, schema: `+s.Name+`, comments: None}},
		conf: {nova_conf: {default: {debug: true}, placement: {username: shadowed}}}`))

	for name, template := range nova.Templates(t) {
		pod := &corev1.Pod{ObjectMeta: *template.ObjectMeta.DeepCopy(), Spec: *template.Spec.DeepCopy()}
		pod.Name = name
		s.Create(pod)
		before := slices.Concat(template.Spec.InitContainers, template.Spec.Containers)
		for i, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			base := s.fileIn(&corev1.Pod{Spec: template.Spec}, &before[i], path)
			got := s.fileIn(pod, &c, path)
			if strings.Contains(got, "debug = true") != (base != "") {
				t.Errorf("%s/%s mounted %d bytes, and got:\n%s", name, c.Name, len(base), got)
			}
			if base != "" && strings.Contains(got, "[database]") == (name == "nova-compute-default") {
				t.Errorf("%s/%s: only nova-compute must lack [database]:\n%s", name, c.Name, got)
			}
		}
	}
	if revisions := s.revisions(); len(revisions) != 2 {
		t.Errorf("two bases should give two revisions, got %v", revisions)
	}
	status := s.AwaitStatus("nova", "Ready Applied 6/0/0")
	s.Holds(strings.Join(status.Warnings, "\n"), "conf.nova_conf.placement.username",
		"/etc/nova/nova.conf.d/nova_placement.conf")
}

func TestPodGetsTheWriteMadeJustBeforeIt(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	inputs := []func(n int) string{
		func(n int) string { return kube.Secret("etc", "app.conf", fmt.Sprintf("[DEFAULT]\nbase = %d\n", n)) },
		func(n int) string { return kube.Secret("db", "password", fmt.Sprint(n)) },
		func(n int) string {
			return kube.PodConfig("app",
				appSpec+fmt.Sprintf(`conf: {app: {default: {inline: %d, secret: {secretKeyRef: {name: db, key: password}}}}}`, n))
		},
	}
	s.Put(inputs[1](0))
	for n := 2; n < 102; n++ {
		s.Put(inputs[n%3](n))
		pod := s.run()
		s.Holds(s.conf(pod), fmt.Sprintf("%s = %d\n", []string{"base", "secret", "inline"}[n%3], n))
		s.Delete(pod.Name, &corev1.Pod{})
	}
}

func TestBurstOnBothReplicasSharesOneRevision(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn))
	pods := make([]*corev1.Pod, 40)
	var group sync.WaitGroup
	for i := range pods {
		pods[i] = s.appPod()
		group.Go(func() {
			if err := s.try(pods[i]); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	revisions := s.revisions()
	for _, pod := range pods {
		if !slices.Equal(revisions, []string{revisionOf(pod)}) {
			t.Fatalf("a pod mounts %q, and the revisions are %v", revisionOf(pod), revisions)
		}
	}
}

func TestDryRunStoresNothing(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn))
	dry := s.appPod()
	s.Must(s.try(dry, client.DryRunAll))
	if revisions := s.revisions(); len(revisions) > 0 {
		t.Errorf("stored %v", revisions)
	}
	if name := revisionOf(s.run()); name != revisionOf(dry) {
		t.Errorf("the dry run named %q, and the real one %q", revisionOf(dry), name)
	}
}

func TestRequireAndIgnoreLabels(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	requiring := labels.Set{v1alpha1.RequireLabel: "app"}
	s.Refused(s.try(s.appPod(requiring)), `no config named "app" exists`)

	s.Put(kube.PodConfig("app", strings.Replace(debugOn, "selector: {matchLabels: {app: x}},", "", 1)))
	s.Holds(s.conf(s.run(requiring)), "debug = true", "host = base")
	for _, pod := range []*corev1.Pod{s.run(), s.run(requiring, labels.Set{v1alpha1.IgnoreLabel: "true"})} {
		if s.conf(pod) != appBase || pod.Annotations != nil {
			t.Errorf("a pod labelled %v was changed", pod.Labels)
		}
	}
}

func TestPodThatCannotHaveItsConfigIsRefusedAndNoOther(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", appSpec+`conf: {app: {db: {password: {secretKeyRef: {name: db, key: password}}}}}`))
	s.Refused(s.try(s.appPod()), `PodConfig "app": conf.app: Secret "db" does not exist in this namespace; create it`)
	s.run(labels.Set{"app": "other"})
	s.AwaitStatus("app", "Stalled MissingInput 0/0/0")

	// A Secret of that name in another namespace is of no help.
	newPodSpace(t).Put(kube.Secret("db", "password", "elsewhere"))
	s.Refused(s.try(s.appPod()), `Secret "db" does not exist`)

	s.Put(kube.Secret("db", "password", "here"))
	s.Holds(s.conf(s.run()), "password = here")
	s.AwaitStatus("app", "Ready Applied 1/0/0")
}

func TestRunningPodsAreLeftAlone(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	pod := s.run()
	s.Put(kube.PodConfig("app", debugOn))

	pod.Labels["more"] = "yes"
	s.Must(s.Client.Update(t.Context(), pod))
	pod.Spec.EphemeralContainers = []corev1.EphemeralContainer{{
		EphemeralContainerCommon: corev1.EphemeralContainerCommon{Name: "debug", Image: "localhost/debug"},
	}}
	s.Must(s.Client.SubResource("ephemeralcontainers").Update(t.Context(), pod))
	if s.conf(pod) != appBase || pod.Annotations != nil {
		t.Errorf("an update changed the pod: %v", pod)
	}
}

// Each generated pod must be valid once it is injected, and must come back unchanged, after the API
// server's defaulting, when it is submitted again.
func TestGeneratedPodsAreValidAndASecondPassIsEmpty(t *testing.T) {
	t.Parallel()
	s := podSpaceAt(t, namespace(t))
	s.Create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: podgen.Name}, StringData: podgen.Data})
	s.Create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: podgen.Name}, Data: podgen.Data})
	for seed := range 15 {
		g, set := podgen.New(seed), labels.Set{"seed": fmt.Sprint(seed)}
		for _, pc := range g.Configs(fmt.Sprint("seed", seed), set) {
			s.Create(pc)
		}
		for range 4 {
			pod := g.Pod(maps.Clone(set))
			s.Must(s.try(pod, client.DryRunAll))
			again := (&corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Name: "again", Labels: pod.Labels, Annotations: pod.Annotations},
				Spec:       pod.Spec,
			}).DeepCopy()
			s.Must(s.try(again, client.DryRunAll))
			if diff := cmp.Diff(pod.Spec, again.Spec) + cmp.Diff(pod.Annotations, again.Annotations); diff != "" {
				t.Fatalf("seed %d: %s", seed, diff)
			}
		}
	}
}

func TestOutageTouchesOnlyThoseWhoUseInlay(t *testing.T) {
	using, previewing, other := newPodSpace(t), newPodSpace(t), newPodSpace(t)
	previewing.Put(kube.PodConfig("app", debugOn+", preview: true"))
	using.Put(kube.PodConfig("app", debugOn))
	previewing.AwaitStatus("app", "Ready Preview")
	using.AwaitStatus("app", "Ready Applied")
	for _, replica := range inlay.Replicas {
		using.Must(replica.Stop())
	}
	restart := func() {
		for _, replica := range inlay.Replicas {
			using.Must(replica.Start(context.WithoutCancel(t.Context())))
		}
	}
	t.Cleanup(restart)

	using.Refused(using.try(using.appPod()), "failed calling webhook")
	other.Refused(other.try(other.appPod(labels.Set{v1alpha1.RequireLabel: "app"})), "failed calling webhook")
	using.run(labels.Set{v1alpha1.IgnoreLabel: "true"})
	previewing.run()
	other.run()
	for _, name := range []string{metav1.NamespaceSystem, kube.InlayNamespace} {
		s := podSpaceAt(t, name)
		s.Must(s.try(s.appPod(labels.Set{v1alpha1.RequireLabel: "app"}), client.DryRunAll))
	}
	using.Holds(using.inlayStatus(), "does not answer")

	restart()
	using.Holds(using.conf(using.run()), "debug = true")
}
