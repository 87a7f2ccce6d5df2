package configupdate_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/jobs/configupdate"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/zuul"
)

// theirs is a tenant that the repository does not have.
const theirs = "- tenant: {name: theirs, source: {gerrit: {config-projects: [system]}}}\n"

func dryRun(o *configupdate.Options)        { o.DryRun = true }
func allowRemovals(o *configupdate.Options) { o.AllowRemovals = true }

func (s *site) wantTheirs(want bool) {
	s.t.Helper()
	if loaded := s.zuul.Loaded(); slices.Contains(loaded, "theirs/system") != want {
		s.t.Fatalf("Zuul has %v", loaded)
	}
}

// restartAll replaces the pods with one whose agent has provided the repository's file.
func (s *site) restartAll() {
	for name := range s.pods {
		s.deletePod(name)
	}
	s.startPod("new", zuul.TenantFile("first"))
}

// restartLater is restartAll after a run. A container's start is given in whole seconds.
func (s *site) restartLater() {
	time.Sleep(time.Second)
	s.restartAll()
}

// addTheirsByHand has Zuul load a tenant behind the Job's back.
func (s *site) addTheirsByHand() {
	a := s.pods["a"]
	must.Do(s.t, os.WriteFile(a.TenantFile, []byte(zuul.TenantFile("first")+theirs), 0o644))
	must.Do(s.t, a.Send("smart-reconfigure"))
	kube.Eventually(s.t, func() error {
		if loaded := s.zuul.Loaded(); !slices.Contains(loaded, "theirs/system") {
			return fmt.Errorf("only %v are loaded", loaded)
		}
		return nil
	})
	s.zuul.TakeCommands()
}

// restartedSite has had no run, and has a tenant that only ZooKeeper still knows.
func restartedSite(t *testing.T) *site {
	s := emptySite(t)
	s.startPod("a", zuul.TenantFile("first")+theirs)
	s.restartAll()
	return s
}

func TestFirstRunRefusesIfNothingShowsWhatZuulRuns(t *testing.T) {
	s := restartedSite(t)
	s.zuul.Behave(zuul.Behaviour{NoPython: true})
	for _, got := range []outcome{s.run(dryRun), s.run()} {
		s.want(got, v1alpha1.OutcomeRefused, "", "nothing shows what Zuul runs", "set webURL", "--allow-removals")
		if got.Changes != nil {
			t.Errorf("it shows changes that it cannot know:\n%s", got.Changes)
		}
	}
	s.wantTheirs(true)
	s.want(s.run(allowRemovals), v1alpha1.OutcomeApplied, "full", "may lose more than the changes show")
}

func TestFirstRunGoesByZuulWeb(t *testing.T) {
	s := restartedSite(t)
	s.zuul.Behave(zuul.Behaviour{NoPython: true})
	s.useWeb()
	s.wantFirstRunToKeepTheirs()
}

func TestFirstRunGoesByZooKeeper(t *testing.T) {
	restartedSite(t).wantFirstRunToKeepTheirs()
}

func (s *site) wantFirstRunToKeepTheirs() {
	got := s.run(dryRun)
	s.want(got, v1alpha1.OutcomeRefused, "", `tenant "theirs" would be removed`, "add it to extraTenants")
	if diff := got.Changes.String(); diff != "- tenant theirs (1 project)\n1 tenant removed, 1 project removed\n" {
		s.t.Errorf("the changes are:\n%s", diff)
	}

	// The pod's file lacks the tenant, so going back to it would delete that.
	s.commitFile(zuul.TenantFile("first", zuul.Poison) + theirs)
	s.want(s.run(dryRun), v1alpha1.OutcomeApplied, "", "there is none to go back to")
	s.want(s.run(allowRemovals), v1alpha1.OutcomeFailed, "full", "no other file to go back to")
	s.wantTheirs(true)

	s.commitFile(zuul.TenantFile("first") + theirs)
	s.want(s.run(), v1alpha1.OutcomeApplied, "full")
	s.wantTheirs(true)
}

func TestFirstRunGoesBackToTheFileThatZuulRead(t *testing.T) {
	for _, noPython := range []bool{false, true} {
		t.Run(fmt.Sprint("NoPython=", noPython), func(t *testing.T) {
			s := emptySite(t)
			s.zuul.Behave(zuul.Behaviour{NoPython: noPython})
			// The files differ by too little for the guard to tell which is the one to go back to.
			s.startPod("b", zuul.TenantFile("first", "second"))
			s.startPod("a", zuul.TenantFile("first"))
			s.commit("first", "second", zuul.Poison)
			s.want(s.run(), v1alpha1.OutcomeRolledBack, "full full")
			s.wantLoaded("first", "second")
		})
	}
}

// runWhileStarting runs with one pod that has no file, and starts its scheduler once the run has provided one.
func (s *site) runWhileStarting() outcome {
	box := s.createPod("starting")
	done := make(chan outcome, 1)
	go func() { done <- s.run() }()
	kube.Eventually(s.t, func() error { _, err := os.Stat(box.TenantFile); return err })
	s.startScheduler(box)
	return <-done
}

func TestFirstRunStartsANewZuul(t *testing.T) {
	s := emptySite(t)
	s.want(s.runWhileStarting(), v1alpha1.OutcomeApplied, "full", "waiting for the scheduler in pod starting")
	s.wantLoaded("first")
}

func TestFirstRunWaitsToSeeHowASchedulerStarts(t *testing.T) {
	s := restartedSite(t)
	s.deletePod("new")
	s.want(s.runWhileStarting(), v1alpha1.OutcomeRefused, "", `tenant "theirs" would be removed`)
	s.wantTheirs(true)
}

func TestTenantAddedByHandBeforeARestartIsGuarded(t *testing.T) {
	s := applied(t)
	s.addTheirsByHand()
	s.restartLater()
	refused := func() {
		s.want(s.run(), v1alpha1.OutcomeRefused, "", "something else has reconfigured", `"theirs" would be removed`)
	}
	refused()
	s.useWeb()
	refused()

	s.edit(func(spec *v1alpha1.ZuulTenantConfigSpec) { spec.WebURL = "" })
	s.commit("first", "second")
	s.want(s.run(), v1alpha1.OutcomeRefused, "", `"theirs" would be removed`)
	s.zuul.Behave(zuul.Behaviour{NoPython: true})
	s.want(s.run(), v1alpha1.OutcomeRefused, "", "executable file not found", "nothing shows what Zuul runs")
	s.wantTheirs(true)

	s.zuul.Behave(zuul.Behaviour{})
	s.want(s.run(allowRemovals), v1alpha1.OutcomeApplied, "full")
	s.wantLoaded("first", "second")
}

func TestTenantAddedByHandIsGuardedOnceItsPodIsGone(t *testing.T) {
	s := applied(t)
	s.addTheirsByHand()
	s.deletePod("a")
	s.want(s.run(), v1alpha1.OutcomeRefused, "", `"theirs" would be removed`)
}

func TestOrdinaryRestartRefusesNothing(t *testing.T) {
	s := applied(t)
	s.restartLater()
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart", "its copy proves nothing")
	s.want(s.run(), v1alpha1.OutcomeUnchanged, "")

	// With no restart since the last run, the pods' files are evidence enough.
	s.zuul.Behave(zuul.Behaviour{NoPython: true})
	s.commit("first", "second")
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart", "executable file not found")
}

func TestBadFileThatAddsATenantIsRolledBackByTheNextRun(t *testing.T) {
	s := applied(t)
	s.commitFile(zuul.TenantFile("first", zuul.Poison) + theirs)
	s.zuul.Behave(zuul.Behaviour{Silent: true})
	s.want(s.run(impatient), v1alpha1.OutcomeUnconfirmed, "smart")
	s.zuul.Behave(zuul.Behaviour{})
	s.want(s.run(), v1alpha1.OutcomeRolledBack, "full full")
	s.wantLoaded("first")
}

func TestRollbackKeepsATenantThatAnUnconfirmedRunIsSeenToHaveAdded(t *testing.T) {
	s := applied(t)
	s.useWeb()
	s.zuul.Behave(zuul.Behaviour{NoMerger: true})
	s.commitFile(zuul.TenantFile("first") + theirs)
	s.want(s.run(), v1alpha1.OutcomeUnconfirmed, "smart")
	s.zuul.Behave(zuul.Behaviour{})
	s.commitFile(zuul.TenantFile("first", zuul.Poison) + theirs)
	s.want(s.run(), v1alpha1.OutcomeRolledBack, "full full")
	s.wantTheirs(true)
}

func TestRestartIsUnchangedIfZuulWebAgrees(t *testing.T) {
	s := applied(t)
	s.useWeb()
	s.restartLater()
	s.want(s.run(), v1alpha1.OutcomeUnchanged, "")
}

func TestNotReadyWithoutAScheduler(t *testing.T) {
	s := newSite(t)
	older := s.commit("first")
	s.commit("first", "second")
	s.want(s.run(), v1alpha1.OutcomeApplied, "full")
	for name, box := range s.pods {
		box.stop()
		s.setSchedulerState(name, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}})
	}
	s.want(s.run(func(o *configupdate.Options) { o.Ref = older }), v1alpha1.OutcomeSuperseded, "")
	s.wantConditions("Ready=False/NoScheduler")
	s.want(s.run(impatient), v1alpha1.OutcomeFailed, "", "no scheduler is running")
	s.wantConditions("Ready=False/Failed")
}

func TestCommitApprovesARemoval(t *testing.T) {
	s := applied(t)
	add := func() { s.commitFile(zuul.TenantFile("first") + theirs) }
	remove := func(trailer string) {
		s.commit("first")
		s.repo.Git("commit", "--amend", "--message=Retire a tenant", "--trailer", trailer)
		s.repo.Commit(map[string]string{"README": trailer})
	}
	add()
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart")
	remove("Allow-Removals: local")
	s.want(s.run(), v1alpha1.OutcomeRefused, "", `put the line "Allow-Removals: theirs"`)
	add()
	remove("Allow-Removals: theirs")
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart", "approves the removals")
	s.wantTheirs(false)

	// That approval is used up.
	add()
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart")
	s.commit("first")
	s.want(s.run(), v1alpha1.OutcomeRefused, "", `"theirs" would be removed`)
}
