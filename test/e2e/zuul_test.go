//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/test/configrepo"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/zuul"
)

// TestZuul runs each story with both shapes of pod. One shape's git goes over HTTPS, and the other's over SSH.
func TestZuul(t *testing.T) {
	t.Parallel()
	image := loadZuulImage(t)

	// A story's steps share two schedulers, and each starts from where the last one ended.
	type step struct {
		name string
		run  func(*testing.T, *site)
	}
	for story, steps := range map[string][]step{
		"updates": {
			{"a commit is loaded with no restart", loadsCommit},
			{"the agent is small and keeps its secrets", agentAtRest},
			{"an unchanged repository reconfigures nothing", skipsUnchanged},
			{"bad input touches no scheduler", refusesBadInput},
			{"a failure is rolled back", rollsBack},
			{"an unrelated exception is not a failure", ignoresNoise},
			{"no evidence is unconfirmed", reportsUnconfirmed},
			{"a cut transfer leaves the old file", survivesCutTransfer},
			{"new settings need no restart", followsSettings},
			{"a 20 MB file arrives whole", deliversLargeFile},
		},
		"disruptions": {
			{"two Jobs take turns", takesTurns},
			{"Jobs out of order end on the newer commit", endsOnNewer},
			{"a run killed at each step converges", convergesAfterKill},
			{"a Job whose pod is deleted tries again", retriesDeletedPod},
			{"schedulers restart during a run", survivesRestart},
			{"a scheduler restarts while git is down", startsWithoutGit},
		},
	} {
		for _, shape := range []shape{sfOperator, zuulOperator} {
			t.Run(story+"/"+shape.name, func(t *testing.T) {
				t.Parallel()
				s := newSite(t, shape, image, 2)
				// The order in which Helm would create them.
				s.deploy(t, v1alpha1.RequireLabel+": zuul", "")
				s.install(t, "job.runOnChange=true")
				s.pods(t)
				s.awaitJobs(t)
				s.wantLoaded(t)
				for _, step := range steps {
					s.zuul.TakeCommands()
					if !t.Run(step.name, func(t *testing.T) { step.run(t, s) }) {
						return
					}
				}
			})
		}
	}
	t.Run("adoption/sf-operator", func(t *testing.T) {
		t.Parallel()
		adoptsRunningScheduler(t, newSite(t, sfOperator, image, 1))
	})
	t.Run("adoption/zuul-operator", func(t *testing.T) {
		t.Parallel()
		asksForOneRestart(t, newSite(t, zuulOperator, image, 1))
	})
}

func loadsCommit(t *testing.T, s *site) {
	before := s.identities(t)
	commit := s.commit("second")
	s.run(t, "--dry-run").want(t, 0, "second", "would be applied")
	s.wantCommands(t)

	job := s.trigger(t)
	job.want(t, 0, "second", "to pod zuul-scheduler-0", "to pod zuul-scheduler-1", "applied commit "+commit[:12])
	if strings.Contains(job.String(), "zuul-scheduler was run instead") {
		t.Error("the sidecar did not write to the socket itself")
	}
	s.wantCommands(t, "smart")
	s.wantLoaded(t)
	if after := s.identities(t); after != before {
		t.Errorf("the schedulers were %s, and are %s", before, after)
	}
	status := s.status(t)
	a := status.Applied
	if a.Commit != commit || a.Tenants != 1 || a.Projects != 3 || status.LastRun.Outcome != v1alpha1.OutcomeApplied {
		t.Errorf("the status has %+v and %+v", a, status.LastRun)
	}
	events := kubectl(t, "events", "--namespace", s.ns, "--for", "zuultenantconfig/zuul")
	if !strings.Contains(events, commit[:12]) {
		t.Errorf("no event names the commit:\n%s", events)
	}
}

func agentAtRest(t *testing.T, s *site) {
	pod := &s.pods(t)[0]
	if mounts := execIn(t, pod, s.container, "cat", "/proc/mounts"); strings.Contains(mounts, agentapi.CredentialsDir) {
		t.Errorf("the scheduler has the git Secret:\n%s", mounts)
	}
	if s.shape == zuulOperator {
		if got := execIn(t, pod, s.container, "cat", "/etc/zuul/tenant/notes.txt"); got != "another key" {
			t.Errorf("the Secret's other key reads %q", got)
		}
	}
	for resource, want := range map[string]string{"pods/zuul-scheduler-0": "yes", "pods/another": "no"} {
		got, _ := cluster.Kubectl(t.Context(), "auth", "can-i", "create", resource, "--subresource=exec",
			"--namespace", s.ns, "--kubeconfig", s.kubeconfig)
		if strings.TrimSpace(got) != want {
			t.Errorf("may the Job exec into %s? %q, want %s", resource, got, want)
		}
	}

	// The node is this machine, so its processes are in /proc.
	_, id, _ := strings.Cut(pod.Status.InitContainerStatuses[0].ContainerID, "://")
	groups, _ := filepath.Glob("/proc/[0-9]*/cgroup")
	i := slices.IndexFunc(groups, func(path string) bool {
		group, _ := os.ReadFile(path)
		return strings.Contains(string(group), id)
	})
	if i < 0 {
		t.Fatalf("no process is in container %s", id)
	}
	status, err := os.ReadFile(filepath.Join(filepath.Dir(groups[i]), "status"))
	must.Do(t, err)
	kib, err := strconv.Atoi(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]))
	must.Do(t, err)
	t.Logf("the agent's resident memory is %d KiB", kib)
	if kib > 15<<10 {
		t.Error("that is over 15 MiB")
	}
}

func skipsUnchanged(t *testing.T, s *site) {
	commit := s.repo.Commit(map[string]string{"README": "nothing for Zuul"})
	s.run(t).want(t, 0, "changes nothing")
	s.wantCommands(t)
	if got := s.status(t).Applied.Commit; got != commit {
		t.Errorf("the applied commit is %s, want %s", got, commit)
	}
}

func refusesBadInput(t *testing.T, s *site) {
	s.repo.Commit(map[string]string{"resources/all.yaml": "resources: [\n"})
	s.run(t).want(t, 1, "resources/all.yaml")
	undeclared := strings.ReplaceAll(zuul.Resources()["resources/all.yaml"],
		"source-repositories:", "tenant: other\n      source-repositories:")
	s.repo.Commit(map[string]string{"resources/all.yaml": undeclared})
	s.run(t).want(t, 1, `"other"`)

	s.commit("p1", "p2", "p3", "p4", "p5", "p6")
	s.run(t).want(t, 0)
	s.wantCommands(t, "smart")
	s.repo.Commit(zuul.Resources("first"))
	s.run(t).want(t, 1, "--allow-removals")
	restore := s.takeGitDown(t)
	s.run(t).want(t, 1, "fetching")
	restore()
	s.wantCommands(t)
	s.wantLoaded(t)

	s.projects = []string{"first"}
	s.run(t, "--allow-removals").want(t, 0)
	s.wantLoaded(t)
}

// takeGitDown works for both protocols.
func (s *site) takeGitDown(t *testing.T) (restore func()) {
	must.Do(t, os.Rename(s.repo.Dir, s.repo.Dir+"-away"))
	return func() { must.Do(t, os.Rename(s.repo.Dir+"-away", s.repo.Dir)) }
}

func rollsBack(t *testing.T, s *site) {
	s.repo.Commit(zuul.Resources(append(s.projects, zuul.Poison)...))
	s.trigger(t).want(t, 3, "rolled back", "project poison cannot be loaded")
	s.wantCommands(t, "smart", "smart")
	s.wantLoaded(t)
	s.run(t).want(t, 3, "rolled back")
	s.wantLoaded(t)
}

func ignoresNoise(t *testing.T, s *site) {
	s.zuul.Behave(zuul.Behaviour{Noisy: true})
	defer s.zuul.Behave(zuul.Behaviour{})
	reached, release := s.zuul.Hold()
	defer release()
	s.commit("noisy")
	run := s.run(t, "--progress-interval=2s")
	run.await(t, "still reconfiguring")
	<-reached
	release()
	run.want(t, 0)
	s.wantCommands(t, "smart")
	s.wantLoaded(t)
}

func reportsUnconfirmed(t *testing.T, s *site) {
	s.zuul.Behave(zuul.Behaviour{Silent: true})
	s.commit("silent")
	s.run(t, "--start-timeout=1s").want(t, 4, "nothing shows")
	s.zuul.Behave(zuul.Behaviour{})
	s.run(t).want(t, 0, "was not confirmed")
	s.wantCommands(t, "smart", "full")
	s.wantLoaded(t)
}

func survivesCutTransfer(t *testing.T, s *site) {
	content := strings.Repeat("# a file that does not arrive\n", 100_000)
	put := agentapi.Request{
		Command: agentapi.Put, Path: s.path, Digest: agentapi.Digest([]byte(content)), Length: int64(len(content)),
	}
	inAgent := []string{"exec", "-i", "--namespace", s.ns, "zuul-scheduler-0", "-c", "inlay-agent", "--"}
	cmd := cluster.Command(t.Context(), "kubectl", append(inAgent, put.Argv()...)...)
	cmd.Stdin = strings.NewReader(content[:len(content)/2])
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "the transfer was cut") {
		t.Errorf("half a file gave %v:\n%s", err, out)
	}
	s.wantFiles(t)
}

func followsSettings(t *testing.T, s *site) {
	before := s.identities(t)
	kubectl(t, "delete", "jobs", "--all", "--namespace", s.ns)
	// With schedulers that log nothing, only the new webURL can confirm the run.
	s.zuul.Behave(zuul.Behaviour{Silent: true})
	defer s.zuul.Behave(zuul.Behaviour{})
	s.install(t, "webURL="+s.zuulURL,
		"extraTenants[0].tenant.name=internal", "extraTenants[0].tenant.source.gerrit.config-projects={system}")
	s.awaitJobs(t)
	if loaded := s.zuul.Loaded(); !slices.Contains(loaded, "internal/system") {
		t.Errorf("Zuul has only %v", loaded)
	}
	if after := s.identities(t); after != before {
		t.Errorf("the schedulers were %s, and are %s", before, after)
	}
}

func deliversLargeFile(t *testing.T, s *site) {
	must.Do(t, os.RemoveAll(filepath.Join(s.repo.Dir, "resources")))
	large := string(configrepo.MainYAML(20 << 20))
	s.repo.Commit(map[string]string{"zuul/main.yaml": large})
	s.trigger(t, "--allow-removals").want(t, 0, "too large to keep", "applied commit")
	s.wantFiles(t)

	// What follows does not depend on the shape and is slow, so each shape does half.
	const another = "- tenant: {name: another, source: {gerrit: {untrusted-projects: [one]}}}\n"
	s.repo.Commit(map[string]string{"zuul/main.yaml": large + another})
	if s.shape == sfOperator {
		// The new pod must generate the applied commit's file, and not that of the branch's head.
		s.restart(t, "zuul-scheduler-1")
	} else {
		// The Job reads the live file back, and has memory for both.
		s.trigger(t).want(t, 0, "1 tenant added, 1 project added")
	}
	s.wantFiles(t)
	size, _ := strconv.Atoi(strings.TrimSpace(execIn(t, &s.pods(t)[1], s.container, "stat", "-c%s", s.path)))
	if size < 20_000_000 {
		t.Errorf("the file has %d bytes", size)
	}
	if got, want := len(s.zuul.Loaded()), int(s.status(t).Applied.Projects); got != want {
		t.Errorf("Zuul has %d projects, want %d", got, want)
	}
}
