package configupdate_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/jobs/configupdate"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/zuul"
)

func TestRollback(t *testing.T) {
	s := newSite(t) // with nothing applied, only the schedulers have the file to go back to
	s.commit("first", zuul.Poison)
	for range 2 {
		s.want(s.run(), v1alpha1.OutcomeRolledBack, "full full", "project poison cannot be loaded")
		s.wantLoaded("first")
	}
	s.wantConditions("Ready=False/RolledBack Stalled=True/RolledBack")
	s.startPod("c", zuul.TenantFile("first")) // it would not start if the bad file were still stored
}

func TestRollbackWaitsForNoOtherPod(t *testing.T) {
	s := applied(t)
	s.commit("first", zuul.Poison)
	sent := false
	s.intercept = func(pod string, req agentapi.Request, _ *io.Reader) error {
		sent = sent || req.Command == agentapi.Reconfigure
		if sent && pod == "b" {
			return apierrors.NewForbidden(corev1.Resource("pods"), pod, errors.New("no"))
		}
		return nil
	}
	s.want(s.run(), v1alpha1.OutcomeRolledBack, "smart smart", "run again", "schedulerPods")
	s.intercept = nil
	s.commit("first")
	s.want(s.run(), v1alpha1.OutcomeApplied, "full")
	s.wantLoaded("first")
}

func TestRollbackWithoutEvidence(t *testing.T) {
	s := applied(t)
	s.commit("first", zuul.Poison)
	commands := 0
	s.intercept = func(_ string, req agentapi.Request, _ *io.Reader) error {
		if req.Command == agentapi.Reconfigure {
			commands++
			s.zuul.Behave(zuul.Behaviour{Deaf: commands == 2})
		}
		return nil
	}
	got := s.run(func(o *configupdate.Options) { o.StartTimeout = 3 * time.Second })
	s.want(got, v1alpha1.OutcomeUnconfirmed, "smart smart", "the rollback is not confirmed")
	// Zuul still has the bad file stored, so this is no time to find the file unchanged.
	s.commit("first")
	s.want(s.run(), v1alpha1.OutcomeApplied, "full")
}

func TestUnconfirmedBadFileIsNotTheOneToGoBackTo(t *testing.T) {
	s := newSite(t)
	s.commit("first", zuul.Poison)
	s.zuul.Behave(zuul.Behaviour{Silent: true})
	s.want(s.run(impatient), v1alpha1.OutcomeUnconfirmed, "full", "nothing shows")
	s.zuul.Behave(zuul.Behaviour{})
	s.want(s.run(), v1alpha1.OutcomeRolledBack, "full full")
	s.wantLoaded("first")
}

// failOn has Zuul store a bad file and fail on it, behind the Job's back.
func (s *site) failOn(file string) {
	a := s.pods["a"]
	must.Do(s.t, os.WriteFile(a.TenantFile, []byte(file), 0o644))
	must.Do(s.t, a.Send("smart-reconfigure"))
	kube.Eventually(s.t, func() error {
		if !strings.Contains(string(a.logged()), "Exception in run handler") {
			return errors.New("it has not failed yet")
		}
		return nil
	})
}

func TestSmartSuccessThatLoadedNothing(t *testing.T) {
	for name, c := range map[string]struct{ file, commands string }{
		// ZooKeeper shows the project, so the run is in full from the start.
		"a project": {zuul.TenantFile("first", zuul.Poison), "smart full full"},
		// Only the log shows that the tenant was passed over.
		"an option": {zuul.TenantFile("first") + "    default-ansible-version: '11'\n", "smart smart full smart"},
	} {
		t.Run(name, func(t *testing.T) {
			s := applied(t)
			s.failOn(c.file)
			// Only the file is put back.
			must.Do(t, os.WriteFile(s.pods["a"].TenantFile, []byte(zuul.TenantFile("first")), 0o644))
			s.commitFile(c.file)
			s.want(s.run(), v1alpha1.OutcomeRolledBack, c.commands)
			s.wantLoaded("first")
		})
	}
}
