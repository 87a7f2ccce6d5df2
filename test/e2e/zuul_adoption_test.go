//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/inlay-k8s/inlay/test/zuul"
)

func adoptsRunningScheduler(t *testing.T, s *site) {
	// The socket is on no volume, so the Job has to fall back to zuul-scheduler.
	s.socket = "/tmp/scheduler.socket"
	s.persist(t)
	s.deploy(t, "", fmt.Sprintf(`{name: write, image: %s, command: [sh, -c, 'echo "$0" > %s', %q],
          volumeMounts: [{name: data, mountPath: /var/lib/zuul}],
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}`,
		busyboxImage, s.path, zuul.TenantFile("first")))
	before := s.identities(t)
	s.commit("second")
	s.install(t, "job.runOnChange=false")

	s.run(t, "--dry-run").want(t, 0, "second")
	if added := s.pods(t)[0].Spec.EphemeralContainers; added != nil {
		t.Fatalf("a dry run added %v", added)
	}
	s.trigger(t).want(t, 0, "adopting pod zuul-scheduler-0", "zuul-scheduler was run instead")
	s.commit("third")
	s.run(t).want(t, 0)
	s.wantCommands(t, "full", "smart")
	s.wantLoaded(t)
	if after := s.identities(t); after != before {
		t.Errorf("the scheduler was %s, and is %s", before, after)
	}
	if added := s.pods(t)[0].Spec.EphemeralContainers; len(added) != 1 {
		t.Errorf("the pod has %d agents", len(added))
	}

	// The volume outlasts the pod, and the init container puts the first file back on it.
	s.restart(t, "zuul-scheduler-0")
	s.wantLoaded(t)
	s.commit("fourth")
	s.run(t).want(t, 0)
	s.wantCommands(t, "smart")
	s.wantLoaded(t)
}

func asksForOneRestart(t *testing.T, s *site) {
	s.deploy(t, "", "")
	s.pods(t)
	s.commit("second")
	// This shape has a writable volume at the default path too, but Zuul reads no file there.
	s.install(t, "job.runOnChange=false", "path="+sfOperator.path)
	s.run(t).want(t, 1, "No such file", "spec.path is tenant_config")
	s.install(t, "job.runOnChange=false", "schedulerPods={another}")
	s.run(t).want(t, 1, "add the pod to the chart's schedulerPods")
	s.start(t, s.kubeconfig, "", "trigger").want(t, 1, "Role zuul-trigger")

	s.install(t, "job.runOnChange=false")
	s.run(t).want(t, 1, "project second", "one restart is needed")
	s.wantCommands(t)
	if added := s.pods(t)[0].Spec.EphemeralContainers; added != nil {
		t.Fatalf("the Job added %v", added)
	}

	// The new scheduler takes its tenants from ZooKeeper, so the Job must read them there.
	s.restart(t, "zuul-scheduler-0")
	s.zuul.Behave(zuul.Behaviour{NoPython: true})
	s.run(t).want(t, 1, "nothing shows what Zuul runs")
	s.zuul.Behave(zuul.Behaviour{})
	s.run(t).want(t, 0, "project second")
	s.wantLoaded(t)
}
