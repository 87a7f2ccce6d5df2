//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func takesTurns(t *testing.T, s *site) {
	_, release := s.zuul.Hold()
	defer release()
	s.commit("one")
	first := s.trigger(t)
	first.await(t, "sent smart-reconfigure")
	s.commit("two")
	second := s.trigger(t)
	second.await(t, "waiting for the run of")
	if strings.Contains(second.String(), "fetched") {
		t.Fatalf("the second Job began during the first:\n%s", second)
	}
	release()
	first.want(t, 0, "applied commit")
	second.want(t, 0, "applied commit")
	s.wantCommands(t, "smart", "smart")
	s.wantLoaded(t)
}

func endsOnNewer(t *testing.T, s *site) {
	older, newer := s.commit("older"), s.commit("newer")
	s.run(t, "--ref="+newer).want(t, 0, "applied commit")
	s.trigger(t, "--ref="+older).want(t, 0, "superseded")
	s.wantCommands(t, "smart")
	s.wantLoaded(t)
}

func convergesAfterKill(t *testing.T, s *site) {
	for i, step := range []string{
		"fetched commit",
		"generated and checked",
		"to pod zuul-scheduler-0",
		"to pod zuul-scheduler-1",
		"sent ",
		"log confirms",
	} {
		s.commit(fmt.Sprint("killed", i))
		killed := s.start(t, s.kubeconfig, step, "run", "--lease-duration=3s")
		_ = killed.cmd.Wait() // at the last step it may finish before the signal comes
		killed.await(t, step)
		s.run(t).want(t, 0)
		s.wantLoaded(t)
	}
}

func retriesDeletedPod(t *testing.T, s *site) {
	_, release := s.zuul.Hold()
	defer release()
	s.commit("retried")
	job := s.trigger(t)
	job.await(t, "sent smart-reconfigure")
	kubectl(t, "delete", "pods", "--selector=inlay.dev/config-update", "--field-selector=status.phase!=Succeeded",
		"--namespace", s.ns)
	release()
	job.want(t, 0, "tries again", "was not confirmed", "applied commit")
	s.wantCommands(t, "smart", "full")
	s.wantLoaded(t)
}

func survivesRestart(t *testing.T, s *site) {
	// The first is the one that takes the command.
	for _, pod := range []string{"zuul-scheduler-1", "zuul-scheduler-0"} {
		reached, release := s.zuul.Hold()
		defer release()
		s.commit("during-" + pod)
		run := s.run(t)
		run.await(t, "sent smart-reconfigure to pod zuul-scheduler-0")
		<-reached
		s.restart(t, pod)
		s.pods(t)
		release()
		run.want(t, 0, "applied commit")
		s.wantLoaded(t)
	}
	s.wantCommands(t, "smart", "smart", "full")
}

func startsWithoutGit(t *testing.T, s *site) {
	defer s.takeGitDown(t)()
	s.restart(t, "zuul-scheduler-1")
	s.wantLoaded(t)
}
