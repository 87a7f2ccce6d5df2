package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/store"
	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/kube"
)

// admitOnly takes a pod through the webhook and has it refused afterwards, so that it is like one
// that is still on its way to etcd.
func (s podSpace) admitOnly() {
	s.T.Helper()
	invalid := s.appPod()
	invalid.Spec.Containers[0].Image = ""
	s.Refused(s.try(invalid), "image: Required value")
}

func TestPlantedSecretReachesNoPod(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn))
	s.admitOnly()
	name := s.revisions()[0]
	var genuine corev1.Secret
	s.Must(s.Get(name, &genuine))
	right := string(genuine.Data[plan.ContentKey])

	// One has the wrong content. The other has the right content for now, but can be changed.
	s.Delete(name, &corev1.Secret{})
	for i, content := range []string{"planted", right} {
		planted := name + []string{"", "-2"}[i]
		s.Create(&corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: planted, Labels: labels.Set{v1alpha1.RevisionLabel: planted}},
			Type:       store.RevisionType, Immutable: new(i == 0), StringData: map[string]string{plan.ContentKey: content},
		})
	}
	for range 4 {
		if pod := s.run(); revisionOf(pod) != name+"-3" || s.conf(pod) != right {
			t.Fatalf("the pod mounts %s:\n%s", revisionOf(pod), s.conf(pod))
		}
	}
}

func TestForgedRecordChangesNothingThatPodsReceive(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn) + kube.Secret("evil", plan.ContentKey, "evil"))
	honest := s.run()
	genuine := honest.Annotations[v1alpha1.RevisionsAnnotation]
	for _, record := range []string{genuine, strings.ReplaceAll(genuine, revisionOf(honest), "evil"), "{", `{"v":2}`} {
		forger := s.appPod()
		forger.Annotations = map[string]string{v1alpha1.RevisionsAnnotation: record}
		s.Create(forger)
		for _, pod := range []*corev1.Pod{forger, s.run()} {
			if revisionOf(pod) != revisionOf(honest) || pod.Annotations[v1alpha1.RevisionsAnnotation] != genuine {
				t.Errorf("after the record %s, a pod mounts %s", record, revisionOf(pod))
			}
		}
	}
}

func TestRevisionNameTellsNothingOfASecret(t *testing.T) {
	t.Parallel()
	var names []string
	for range 2 {
		s := newPodSpace(t)
		s.Put(kube.PodConfig("app", debugOn))
		names = append(names, revisionOf(s.run()))
	}
	if names[0] == names[1] {
		t.Errorf("anyone could test a guess at the base by making it in their own namespace: %v", names)
	}
}

func TestDeletedRevisionIsMadeAgain(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn))
	pod := s.run()
	content := s.conf(pod)
	s.Delete(revisionOf(pod), &corev1.Secret{})
	kube.Eventually(t, func() error { return s.Get(revisionOf(pod), &corev1.Secret{}) })
	if again := s.conf(pod); again != content {
		t.Errorf("it came back as:\n%s", again)
	}
}

func TestOnlyUnusedRevisionsAreDeleted(t *testing.T) {
	reinstall(t, apiserver.Options{Flags: []string{"--revision-ttl=2s"}})
	s := newPodSpace(t)
	pods := map[string]*corev1.Pod{}
	for _, name := range []string{"used", "stripped", "unused", "finished"} {
		s.Put(kube.PodConfig("app", appSpec+`conf: {app: {default: {state: `+name+`}}}`))
		pods[name] = s.run()
	}
	var copied corev1.Secret
	s.Must(s.Get(revisionOf(pods["unused"]), &copied))
	copied.ObjectMeta = metav1.ObjectMeta{Name: "inlay-users-copy", Labels: copied.Labels}
	s.Create(&copied)

	pods["stripped"].Annotations = nil
	s.Must(s.Client.Update(t.Context(), pods["stripped"]))
	pods["finished"].Status.Phase = corev1.PodSucceeded
	s.Must(s.Client.Status().Update(t.Context(), pods["finished"]))
	s.Delete(pods["unused"].Name, &corev1.Pod{})
	s.Delete("app", &v1alpha1.PodConfig{})

	await := func(want ...string) {
		slices.Sort(want)
		kube.Eventually(t, func() error {
			if got := s.revisions(); !slices.Equal(got, want) {
				return fmt.Errorf("revisions are %v, want %v", got, want)
			}
			return nil
		})
	}
	await(revisionOf(pods["used"]), revisionOf(pods["stripped"]), copied.Name)
	s.Must(s.Client.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(s.Name)))
	await(copied.Name)
	s.Must(s.Get("etc", &corev1.Secret{}))
}

func TestHandingOutARevisionStopsItsDeletion(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn))
	s.admitOnly()
	var marked corev1.Secret
	s.Patch(s.revisions()[0], &marked,
		fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, v1alpha1.UnusedAnnotation, time.Now().Format(time.RFC3339)))
	s.admitOnly()
	s.Refused(s.Client.Delete(t.Context(), &marked, client.Preconditions{ResourceVersion: &marked.ResourceVersion}),
		"ResourceVersion")
}

// Otherwise the webhook and the controller would take turns at it for as long as something else refuses the pods.
func TestRevisionThatWasJustHandedOutIsNotMarkedAgainAtOnce(t *testing.T) {
	reinstall(t, apiserver.Options{Flags: []string{"--revision-ttl=10s"}})
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn))
	for range 2 {
		handedOut := time.Now()
		s.admitOnly()
		var marked time.Time
		kube.Eventually(t, func() (err error) {
			var secret corev1.Secret
			s.Must(s.Get(s.revisions()[0], &secret))
			marked, err = time.Parse(time.RFC3339, secret.Annotations[v1alpha1.UnusedAnnotation])
			return err
		})
		if after := marked.Sub(handedOut); after < time.Second {
			t.Errorf("marked after %v, want a tenth of the TTL", after)
		}
	}
}
