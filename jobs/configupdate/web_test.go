package configupdate_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/jobs/configupdate"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/zuul"
)

func TestZuulWebConfirms(t *testing.T) {
	s := applied(t)
	s.useWeb()
	s.zuul.Behave(zuul.Behaviour{Silent: true})
	s.commit("first", "missing")
	s.want(s.run(), v1alpha1.OutcomeApplied, "smart", "zuul-web shows", `config errors of tenant "local" rose from 0 to 1`)
	s.commit("first", zuul.Poison)
	s.want(s.run(func(o *configupdate.Options) { o.ConfirmTimeout = 0 }), v1alpha1.OutcomeUnconfirmed, "smart")
}

func TestAnotherReloadIsNotTakenForOurs(t *testing.T) {
	s := applied(t)
	s.useWeb()
	s.zuul.Behave(zuul.Behaviour{Deaf: true})
	s.commitFile(zuul.TenantFile("first: {include: []}"))
	s.intercept = func(_ string, req agentapi.Request, _ *io.Reader) error {
		if req.Command != agentapi.Reconfigure {
			return nil
		}
		// The tenant is reloaded as it was, while our command waits its turn.
		resp, err := http.Post(s.zuulURL+"/reconfigure/full", "", strings.NewReader(zuul.TenantFile("first")))
		if err != nil {
			return err
		}
		time.AfterFunc(3*time.Second, func() {
			s.zuul.Behave(zuul.Behaviour{})
			_ = s.pod("a").Send("smart-reconfigure")
		})
		return resp.Body.Close()
	}
	s.want(s.run(), v1alpha1.OutcomeApplied, "any", "log confirms")
}

func TestZuulWebsClockAloneProvesNothingWhileTheLogSpeaks(t *testing.T) {
	s := applied(t)
	// In a busy Zuul, changes inside repositories reconfigure a tenant all the time.
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/status") {
			fmt.Fprintf(w, `{"last_reconfigured": %d}`, time.Now().UnixMilli())
			return
		}
		s.zuul.Handler().ServeHTTP(w, r)
	}))
	defer web.Close()
	s.edit(func(spec *v1alpha1.ZuulTenantConfigSpec) { spec.WebURL = web.URL })
	s.zuul.Behave(zuul.Behaviour{Deaf: true})
	s.intercept = func(pod string, req agentapi.Request, _ *io.Reader) error {
		if req.Command == agentapi.Reconfigure {
			fmt.Fprintln(s.pod(pod), "2027-01-02 09:21:12,192 INFO zuul.Scheduler: Tenant reconfiguration beginning for local")
		}
		return nil
	}
	got := s.run(func(o *configupdate.Options) { o.Full, o.ConfirmTimeout = true, 3*time.Second })
	s.want(got, v1alpha1.OutcomeUnconfirmed, "full")

	s.intercept = nil
	s.zuul.Behave(zuul.Behaviour{Silent: true})
	s.want(s.run(impatient), v1alpha1.OutcomeApplied, "full", "zuul-web shows")
}

func TestZuulWebsToken(t *testing.T) {
	s := applied(t)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right-token" {
			http.Error(w, "refused "+r.Header.Get("Authorization"), http.StatusUnauthorized)
			return
		}
		s.zuul.Handler().ServeHTTP(w, r)
	}))
	defer web.Close()
	s.edit(func(spec *v1alpha1.ZuulTenantConfigSpec) {
		spec.WebURL, spec.WebSecretRef = web.URL, &corev1.LocalObjectReference{Name: "web"}
	})
	// With a silent log, only zuul-web can confirm a run.
	s.zuul.Behave(zuul.Behaviour{Silent: true})
	s.commit("first", "second")
	s.want(s.run(), v1alpha1.OutcomeFailed, "", `spec.webSecretRef: secrets "web" not found`)

	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.config.Namespace, Name: "web"}}
	must.Do(t, cluster.Client.Create(t.Context(), secret))
	runWith := func(key, value string) outcome {
		secret.Data = map[string][]byte{key: []byte(value)}
		must.Do(t, cluster.Client.Update(t.Context(), secret))
		got := s.run(impatient)
		if strings.Contains(got.log, "-token") {
			t.Errorf("the output holds the token:\n%s", got.log)
		}
		return got
	}
	s.want(runWith("bearerToken", "right-token"), v1alpha1.OutcomeFailed, "", "Secret web has no key token")
	s.want(runWith("token", "wrong-token"), v1alpha1.OutcomeUnconfirmed, "smart",
		"401 Unauthorized; check the token that spec.webSecretRef names")
	s.commit("first", "third")
	s.want(runWith("token", "\ufeffBearer right-token\r\n"), v1alpha1.OutcomeApplied, "full", "zuul-web shows")
	s.wantLoaded("first", "third")
}

func TestHalfAListOfConnectionsRefusesNothing(t *testing.T) {
	s := newSite(t)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `[{"name": "github"}, {"na`)
	}))
	defer web.Close()
	s.edit(func(spec *v1alpha1.ZuulTenantConfigSpec) { spec.WebURL = web.URL })
	s.want(s.run(), v1alpha1.OutcomeApplied, "full", "connections are not checked")
}
