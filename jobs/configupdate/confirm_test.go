package configupdate_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/jobs/configupdate"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/zuul"
)

// webLag is how far zuul-web is behind the scheduler in these tests.
const webLag = 1500 * time.Millisecond

func allowForLag(o *configupdate.Options) { o.WebDelay = webLag }

func (s *site) testdata(name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	must.Do(s.t, err)
	return string(content)
}

// alphaSite has applied testdata/live.yaml, of which the other files there are variations.
func alphaSite(t *testing.T) *site {
	s := emptySite(t)
	s.startPod("a", s.testdata("live"))
	s.commitFile(s.testdata("live"))
	s.want(s.run(), v1alpha1.OutcomeApplied, "full")
	return s
}

func (s *site) wantPipeline(tenant string, want bool) {
	s.t.Helper()
	if got := s.zuul.HasPipeline(tenant); got != want {
		s.t.Fatalf("does tenant %s have a pipeline? %t", tenant, got)
	}
}

func TestLastConfigProjectIsGuarded(t *testing.T) {
	s := alphaSite(t)
	typo := s.testdata("config-project-typo")
	s.commitFile(typo)
	s.want(s.run(), v1alpha1.OutcomeRefused, "", `tenant "alpha" would keep none of its config-projects ["base"]`)

	// Approval to replace it is none to lose the pipelines.
	s.useWeb()
	s.commitFile(strings.Replace(typo, "bsae", zuul.Missing, 1))
	s.want(s.run(allowRemovals), v1alpha1.OutcomeRolledBack, "smart smart", "lost all its pipelines")
	s.wantPipeline("alpha", true)

	s.commitFile(strings.Replace(typo, "bsae", "", 1))
	s.want(s.run(allowRemovals), v1alpha1.OutcomeApplied, "smart")
	s.wantPipeline("alpha", false)
}

func TestLostPipelinesAreRolledBack(t *testing.T) {
	for commands, quiet := range map[string]bool{"smart smart": false, "smart full": true} {
		t.Run(fmt.Sprint("at WARN=", quiet), func(t *testing.T) {
			s := alphaSite(t)
			s.useWeb()
			s.zuul.Behave(zuul.Behaviour{WebLag: webLag, LogWarnings: quiet})
			s.commitFile(s.testdata("wrong-load-branch"))
			for range 2 {
				s.want(s.run(allowForLag), v1alpha1.OutcomeRolledBack, commands, `"alpha" lost all its pipelines`)
				s.wantPipeline("alpha", true)
			}
		})
	}
}

func TestPipelinesLostInAnUnconfirmedRunAreRestoredByTheNext(t *testing.T) {
	s := alphaSite(t)
	s.useWeb()
	s.zuul.Behave(zuul.Behaviour{WebLag: time.Hour, Silent: true})
	s.commitFile(strings.Replace(s.testdata("wrong-load-branch"), "[p1]", "[p1, p2]", 1))
	s.want(s.run(func(o *configupdate.Options) { o.ConfirmTimeout = 0 }), v1alpha1.OutcomeUnconfirmed, "smart")

	s.zuul.Behave(zuul.Behaviour{})
	s.want(s.run(), v1alpha1.OutcomeRolledBack, "full full", "lost all its pipelines")
	s.wantPipeline("alpha", true)
}

func TestRunIsNotConfirmedIfZuulWebFailsJustBeforeTheCommand(t *testing.T) {
	s := alphaSite(t)
	// Planning does not ask for a tenant's status.
	failing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/status") {
			http.Error(w, "busy", http.StatusBadGateway)
			return
		}
		s.zuul.Handler().ServeHTTP(w, r)
	}))
	defer failing.Close()
	s.edit(func(spec *v1alpha1.ZuulTenantConfigSpec) { spec.WebURL = failing.URL })
	s.commitFile(s.testdata("wrong-load-branch"))
	s.want(s.run(), v1alpha1.OutcomeUnconfirmed, "smart", "zuul-web cannot confirm the result")

	s.useWeb()
	s.want(s.run(), v1alpha1.OutcomeRolledBack, "full full", "lost all its pipelines")
	s.wantPipeline("alpha", true)
}

func TestFailureAtLevelWarnIsRolledBackAtOnce(t *testing.T) {
	s := alphaSite(t)
	s.zuul.Behave(zuul.Behaviour{LogWarnings: true, Noisy: true})
	s.commitFile(s.testdata("stored-then-fails"))
	// A scheduler would not start if the bad file were still stored.
	restart := func(pod string) {
		s.startPod(pod, s.testdata("live"))
		s.deletePod(pod)
	}
	s.useWeb()
	never := func(o *configupdate.Options) { o.StartTimeout = time.Hour }
	s.want(s.run(never), v1alpha1.OutcomeRolledBack, "smart full", `version "11" is not supported`, "zuul-web shows")
	restart("b")

	// Without zuul-web nothing shows the rollback, but it is made all the same.
	s.edit(func(spec *v1alpha1.ZuulTenantConfigSpec) { spec.WebURL = "" })
	soon := func(o *configupdate.Options) { o.StartTimeout = 3 * time.Second }
	s.want(s.run(soon), v1alpha1.OutcomeUnconfirmed, "smart full", "the rollback is not confirmed")
	restart("c")
}

func TestNoMergerIsNotConfirmed(t *testing.T) {
	for _, quiet := range []bool{false, true} {
		t.Run(fmt.Sprint("at WARN=", quiet), func(t *testing.T) {
			s := applied(t)
			if quiet {
				s.useWeb()
			}
			s.zuul.Behave(zuul.Behaviour{NoMerger: true, LogWarnings: quiet})
			s.commitFile(zuul.TenantFile("first") + theirs)
			s.want(s.run(), v1alpha1.OutcomeUnconfirmed, "smart", "check that a merger is running")
			s.wantConditions("Ready=False/Unconfirmed")
			s.wantPipeline("theirs", false)

			s.zuul.Behave(zuul.Behaviour{})
			s.want(s.run(), v1alpha1.OutcomeApplied, "full")
			s.wantPipeline("theirs", true)
		})
	}
}

func TestNewConfigErrorsAreReported(t *testing.T) {
	s := applied(t)
	s.commit("first", zuul.Missing)
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart", "1 errors detected during local tenant configuration loading")

	s.useWeb()
	s.zuul.Behave(zuul.Behaviour{WebLag: webLag})
	var many []string // more than a page of them
	for i := range 60 {
		many = append(many, fmt.Sprint(zuul.Missing, i))
	}
	s.commit(many...)
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart", `config errors of tenant "local" rose from 1 to 60`)
}

func TestZuulWebThatNeverCatchesUp(t *testing.T) {
	s := applied(t)
	s.useWeb()
	s.zuul.Behave(zuul.Behaviour{WebLag: time.Hour})
	s.commit("first", "second")
	s.want(s.run(impatient), v1alpha1.OutcomeUnconfirmed, "smart", "zuul-web does not show the result")
}
