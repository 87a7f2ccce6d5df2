package configupdate_test

import (
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/jobs/configupdate"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/zuul"
)

func TestFirstRunDoesNotPassOnAFileThatZuulFailedOn(t *testing.T) {
	s := newSite(t)
	s.failOn(zuul.TenantFile("first", zuul.Poison))
	s.commit("first", zuul.Poison)
	s.want(s.run(), v1alpha1.OutcomeFailed, "smart full", "cannot be loaded")
}

func TestFirstRunLoadsATenantThatZuulOnlyStored(t *testing.T) {
	s := newSite(t)
	// Zuul fails on tenant "local", and so never comes to "other".
	const other = "- tenant: {name: other, source: {gerrit: {untrusted-projects: [late]}}}\n"
	s.failOn(zuul.TenantFile("first", zuul.Poison) + other)
	s.commitFile(zuul.TenantFile("first") + other)
	s.want(s.run(), v1alpha1.OutcomeApplied, "any")
	if loaded := s.zuul.Loaded(); len(loaded) != 3 {
		t.Errorf("Zuul has only %v", loaded)
	}
}

func TestFirstRunGuardsEachPodsFile(t *testing.T) {
	s := newSite(t)
	must.Do(t, os.WriteFile(s.pods["b"].path, []byte(zuul.TenantFile("first")+theirs), 0o644))
	s.want(s.run(), v1alpha1.OutcomeRefused, "",
		"in pod b is not the same as in pod a", `tenant "theirs" would be removed`)
}

func TestFirstRunKeepsAFileThatItCannotRead(t *testing.T) {
	s := newSite(t)
	theirs := zuul.TenantFile("first") + "- tenant: {name: theirs, source: !!omap []}\n"
	for _, box := range s.pods {
		must.Do(t, os.WriteFile(box.path, []byte(theirs), 0o644))
	}
	s.want(s.run(), v1alpha1.OutcomeRefused, "", "cannot be compared", "--allow-removals")
	if got, _ := os.ReadFile(s.pods["a"].path); string(got) != theirs {
		t.Errorf("pod a has:\n%s", got)
	}
	s.want(s.run(allowRemovals), v1alpha1.OutcomeApplied, "full")
	s.wantLoaded("first")
}

func TestWrongPathIsNoSuccess(t *testing.T) {
	s := newSite(t)
	for _, box := range s.pods {
		box.path += ".wrong"
	}
	s.commit("first", "second")
	s.want(s.run(), v1alpha1.OutcomeRefused, "", "spec.path is tenant_config")
	s.want(s.run(allowRemovals), v1alpha1.OutcomeUnconfirmed, "full", "loaded its tenants from", "spec.path must be")

	// A link from tenant_config to spec.path is as good as the same path.
	for _, box := range s.pods {
		must.Do(t, os.Remove(box.TenantFile))
		must.Do(t, os.Symlink(box.path, box.TenantFile))
	}
	s.want(s.run(), v1alpha1.OutcomeApplied, "full")
	s.wantLoaded("first", "second")
}

func TestAgentThatCannotBePulledGivesWayToAnotherImage(t *testing.T) {
	s := newSite(t)
	// Pod a becomes one that was running before Inlay.
	pod := &corev1.Pod{}
	key := client.ObjectKey{Namespace: s.config.Namespace, Name: "a"}
	must.Do(t, cluster.Client.Get(t.Context(), key, pod))
	must.Do(t, cluster.Client.Delete(t.Context(), pod, client.GracePeriodSeconds(0)))
	running := pod.Status.ContainerStatuses
	pod.ResourceVersion, pod.Spec.InitContainers = "", nil
	must.Do(t, cluster.Client.Create(t.Context(), pod))
	pod.Status.ContainerStatuses = running
	must.Do(t, cluster.Client.Status().Update(t.Context(), pod))

	runWith := func(image string) outcome {
		return s.run(impatient, func(o *configupdate.Options) { o.AgentImage.Name = image })
	}
	s.want(runWith("localhost/private"), v1alpha1.OutcomeFailed, "", "with ephemeral container inlay-agent-1")
	must.Do(t, cluster.Client.Get(t.Context(), key, pod))
	pod.Status.EphemeralContainerStatuses = []corev1.ContainerStatus{
		{
			Name:  "inlay-agent-1",
			State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "denied"}},
		},
	}
	must.Do(t, cluster.Client.Status().Update(t.Context(), pod))
	s.want(runWith("localhost/private"), v1alpha1.OutcomeFailed, "", "ImagePullBackOff: denied")
	s.want(runWith("localhost/public"), v1alpha1.OutcomeFailed, "", "with ephemeral container inlay-agent-2")
}
