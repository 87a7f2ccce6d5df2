package configupdate_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/jobs/configupdate"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/zuul"
)

func impatient(o *configupdate.Options) { o.StartTimeout, o.PodTimeout = 0, 0 }

func (s *site) wantConditions(want string) {
	s.t.Helper()
	var got []string
	for _, c := range s.status().Conditions {
		got = append(got, fmt.Sprintf("%s=%s/%s", c.Type, c.Status, c.Reason))
	}
	if strings.Join(got, " ") != want {
		s.t.Fatalf("the conditions are %v, want %s", got, want)
	}
}

func TestApplyThenNothing(t *testing.T) {
	s := applied(t)
	commit := s.commit("first", "second")
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart", "to pod a", "to pod b")
	s.wantLoaded("first", "second")
	s.wantConditions("Ready=True/Applied")
	digest := agentapi.Digest([]byte(zuul.TenantFile("first", "second")))
	if a := s.status().Applied; a.Commit != commit || a.Projects != 3 || a.Digest != digest {
		t.Errorf("the status has %+v", a)
	}
	s.want(s.run(), v1alpha1.OutcomeUnchanged, "")
	s.want(s.run(func(o *configupdate.Options) { o.Full = true }), v1alpha1.OutcomeApplied, "full")
}

func TestDryRunWritesNothing(t *testing.T) {
	s := newSite(t)
	s.commit("first", "second")
	got := s.run(dryRun)
	s.want(got, v1alpha1.OutcomeApplied, "", "would be applied")
	s.wantLoaded("first")
	secrets, _ := cluster.Clientset.CoreV1().Secrets(s.config.Namespace).List(t.Context(), metav1.ListOptions{})
	leases, _ := cluster.Clientset.CoordinationV1().Leases(s.config.Namespace).List(t.Context(), metav1.ListOptions{})
	if !strings.Contains(got.Changes.String(), "second") || len(secrets.Items) != 1 || len(leases.Items) != 0 ||
		s.status().LastRun != nil {
		t.Errorf("%d Secrets, %d Leases, the status %+v, and the changes:\n%s",
			len(secrets.Items), len(leases.Items), s.status(), got.Changes)
	}
}

func TestRefusalsTouchNoScheduler(t *testing.T) {
	s := applied(t)
	s.useWeb()
	for file, want := range map[string]string{
		"[]":                              "no tenant",
		zuul.TenantFile("twice", "twice"): "zuul/main.yaml:9",
		strings.Replace(zuul.TenantFile("first"), "local", "renamed", 1): "--allow-removals",
		strings.Replace(zuul.TenantFile("first"), "gerrit", "gerit", 1):  `"gerit"`,
	} {
		s.commitFile(file)
		s.want(s.run(), v1alpha1.OutcomeRefused, "", want)
	}
	s.wantConditions("Ready=False/Refused Stalled=True/Refused")
	s.repo.Down.Store(true)
	s.want(s.run(), v1alpha1.OutcomeFailed, "", "503")
	s.wantLoaded("first")
}

func TestOlderCommitDoesNotUndoAnUnconfirmedOne(t *testing.T) {
	s := applied(t)
	older := s.commit("first", "older")
	s.commit("first", "newer")
	s.zuul.Behave(zuul.Behaviour{Silent: true})
	s.want(s.run(impatient), v1alpha1.OutcomeUnconfirmed, "smart")
	s.want(s.run(func(o *configupdate.Options) { o.Ref = older }), v1alpha1.OutcomeSuperseded, "", "--allow-older")
}

func TestOlderCommit(t *testing.T) {
	s := applied(t)
	older := s.commit("first", "older")
	s.commit("first", "newer")
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart")
	// A mirror that lags does not have the applied commit at all.
	s.repo.Git("reset", "--hard", older)
	s.want(s.run(), v1alpha1.OutcomeSuperseded, "", "--allow-older")
	s.wantConditions("Ready=True/Applied")
	s.want(s.run(func(o *configupdate.Options) { o.AllowOlder = true }), v1alpha1.OutcomeApplied, "smart")
	s.wantLoaded("first", "older")
}

func TestFileWrittenBySomethingElse(t *testing.T) {
	s := applied(t)
	write := func(content string) {
		for _, box := range s.pods {
			must.Do(t, os.WriteFile(box.TenantFile, []byte(content), 0o644))
		}
	}
	write("not: [yaml")
	s.want(s.run(), v1alpha1.OutcomeApplied, "full", "something else has written it")
	s.wantLoaded("first")

	write(zuul.TenantFile("first") + theirs)
	s.want(s.run(), v1alpha1.OutcomeRefused, "", "theirs")

	write(zuul.TenantFile("twice", "twice"))
	s.commit("first", zuul.Poison)
	s.want(s.run(), v1alpha1.OutcomeRolledBack, "full full")
	s.wantLoaded("first")
}

func TestFileWrittenToOnePodIsGuardedToo(t *testing.T) {
	s := applied(t)
	must.Do(t, os.WriteFile(s.pods["b"].path, []byte(zuul.TenantFile("first")+theirs), 0o644))
	s.want(s.run(), v1alpha1.OutcomeRefused, "", "pod b", `tenant "theirs" would be removed`)
}

func TestLostData(t *testing.T) {
	s := applied(t)
	s.commit("first", "second")
	puts := 0
	s.intercept = func(pod string, req agentapi.Request, stdin *io.Reader) error {
		if req.Command == agentapi.Put && pod == "b" {
			puts++
			switch puts {
			case 1:
				return errSilent
			case 2:
				*stdin = io.LimitReader(*stdin, 10)
			}
		}
		return nil
	}
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart", "did not answer", "cut after 10")
	s.wantLoaded("first", "second")
}

func TestOnePodThatFailsStopsTheCommand(t *testing.T) {
	s := applied(t)
	s.commit("first", "second")
	s.intercept = func(pod string, req agentapi.Request, _ *io.Reader) error {
		if req.Command == agentapi.Put && pod == "b" {
			return errors.New("no space left on device")
		}
		return nil
	}
	s.want(s.run(), v1alpha1.OutcomeFailed, "", "pod b: no space left on device; the schedulers have the previous file")
	s.wantLoaded("first")
}

func TestStoppedAtEachExec(t *testing.T) {
	s := applied(t)
	for step := 1; ; step++ {
		project := fmt.Sprint("step", step)
		s.commit(project)
		ctx, stop := context.WithCancel(t.Context())
		execs := 0
		s.intercept = func(string, agentapi.Request, *io.Reader) error {
			execs++
			if execs == step {
				stop()
			}
			return nil
		}
		stopped := s.runIn(ctx)
		stop()
		s.intercept = nil
		if stopped.ExitCode() == 0 {
			if step < 9 {
				t.Errorf("a whole run made only %d execs", execs)
			}
			return
		}
		if again := s.run(); again.ExitCode() != 0 {
			t.Fatalf("after:\n%s\ncame:\n%s", stopped.log, again.log)
		}
		s.wantLoaded(project)
	}
}

// during runs an update, and calls act while Zuul is in the middle of it.
func (s *site) during(act func(), set ...func(*configupdate.Options)) outcome {
	reached, release := s.zuul.Hold()
	defer release()
	done := make(chan outcome, 1)
	go func() { done <- s.run(set...) }()
	select {
	case <-reached:
		act()
		release()
	case early := <-done:
		return early
	}
	return <-done
}

func TestPodThatStartsMeanwhileGetsTheFile(t *testing.T) {
	s := applied(t)
	s.commit("first", "second")
	s.want(s.during(func() {
		if !meta.IsStatusConditionTrue(s.status().Conditions, v1alpha1.ReconcilingCondition) {
			t.Error("the status does not show the run")
		}
		s.startPod("c", zuul.TenantFile("first"))
	}), v1alpha1.OutcomeApplied, "smart", "to pod c")
	s.wantLoaded("first", "second")
}

func TestSchedulerDiesOnTheBadFile(t *testing.T) {
	s := applied(t)
	s.commit("first", zuul.Poison)
	got := s.during(func() { s.deletePod("a") })
	s.want(got, v1alpha1.OutcomeRolledBack, "smart full smart", "stopped during the reconfiguration")
	s.wantLoaded("first")
}

func TestStuckReplicaDoesNotBlock(t *testing.T) {
	s := applied(t)
	s.newPod("stuck")
	s.commit("first", "second")
	got := s.run(func(o *configupdate.Options) { o.PodTimeout = 0 })
	s.want(got, v1alpha1.OutcomeApplied, "smart", "pod stuck did not start")
	s.deletePod("a")
	s.deletePod("b")
	s.want(s.run(impatient), v1alpha1.OutcomeFailed, "", "no scheduler is running")
}

func TestLostLeaseEndsTheRun(t *testing.T) {
	s := applied(t)
	s.commit("first", "second")
	leases := cluster.Clientset.CoordinationV1().Leases(s.config.Namespace)
	_, release := s.zuul.Hold()
	defer release()
	s.intercept = func(_ string, req agentapi.Request, _ *io.Reader) (err error) {
		if req.Command == agentapi.Reconfigure {
			patch := []byte(`{"spec":{"holderIdentity":"another"}}`)
			_, err = leases.Patch(t.Context(), "zuul-config-update", types.MergePatchType, patch, metav1.PatchOptions{})
		}
		return err
	}
	got := s.run(func(o *configupdate.Options) { o.LeaseDuration = 5 * time.Second })
	s.want(got, v1alpha1.OutcomeUnconfirmed, "smart", "the Lease was lost")
	lease, err := leases.Get(t.Context(), "zuul-config-update", metav1.GetOptions{})
	if err != nil || *lease.Spec.HolderIdentity != "another" {
		t.Errorf("the Lease is %v, %v", lease, err)
	}
	s.wantConditions("Ready=Unknown/Updating Reconciling=True/Updating")
}

func TestFileTooLargeToKeep(t *testing.T) {
	s := applied(t)
	noise := make([]byte, corev1.MaxSecretSize)
	_, _ = rand.Read(noise)
	large := zuul.TenantFile("first", fmt.Sprintf("p%x", noise))
	s.commitFile(large)
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart", "too large to keep")
	secrets := cluster.Clientset.CoreV1().Secrets(s.config.Namespace)
	secret, err := secrets.Get(t.Context(), agentapi.RecordName("zuul"), metav1.GetOptions{})
	if err != nil || secret.Data[agentapi.FileKey] != nil {
		t.Fatalf("the Secret still has the earlier file, or %v", err)
	}
	s.commit(zuul.Poison)
	s.want(s.run(), v1alpha1.OutcomeRolledBack, "smart smart")
	if got, _ := os.ReadFile(s.pods["b"].TenantFile); string(got) != large {
		t.Errorf("pod b has %d bytes, want %d", len(got), len(large))
	}
}

func TestChartsJobWaitsForItsSettings(t *testing.T) {
	s := newSite(t)
	await := func(o *configupdate.Options) { o.AwaitSettings = "new" }
	s.want(s.run(await, impatient), v1alpha1.OutcomeFailed, "", "did not get this Job's settings")
	s.edit(func(spec *v1alpha1.ZuulTenantConfigSpec) {
		s.config.Annotations = map[string]string{configupdate.SettingsAnnotation: "new"}
		spec.Reconfigure = v1alpha1.ReconfigureFull
	})
	s.want(s.run(await), v1alpha1.OutcomeApplied, "full")
}
