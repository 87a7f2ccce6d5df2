package rollout

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// reloadModel is one Deployment whose pods have sidecars. A version's hash says what a program does with it:
// "refuse", "crash", "hang" (it never answers), "flap" (it keeps turning unready) or "bounce" (it restarts once).
// Any other it takes.
type reloadModel struct {
	now      time.Time
	config   *Config
	workload Workload
	// next is the version that each pod has been asked for.
	next map[types.UID]string
	// asks lists, for each time that pods were asked, the version and how many.
	asks     []string
	decision *Decision
}

func newReloadModel(replicas int) *reloadModel {
	m := &reloadModel{now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), next: map[types.UID]string{}}
	m.config = &Config{Key: podconfig.KeyOf("app"), Policy: PolicyOf(new(v1alpha1.PodConfigSpec))}
	m.workload = Workload{
		Kind: "Deployment", Name: "w", Replicas: replicas, Generation: 1,
		Template: "t", Templates: []string{"t"}, Configs: []*Config{m.config},
	}
	for range replicas {
		m.addPod("good")
	}
	m.edit("good", time.Minute)
	return m
}

func (m *reloadModel) addPod(version string) {
	name := fmt.Sprint("p", len(m.workload.Pods))
	m.workload.Pods = append(m.workload.Pods, &Pod{
		Name: name, UID: types.UID(name), Template: "t", Created: m.now, Health: Health{Ready: true, Since: m.now},
		Versions: v1alpha1.Versions{"app": version},
	})
}

// edit writes a version, and lets time pass.
func (m *reloadModel) edit(hash string, d time.Duration) {
	number := int64(len(m.config.Versions) + 1)
	m.config.Versions = append(m.config.Versions, Version{Number: number, Hash: hash, Created: m.now})
	m.run(d)
}

func (m *reloadModel) run(d time.Duration) {
	for end := m.now.Add(d); m.now.Before(end); {
		m.now = m.now.Add(time.Second)
		m.observe()
		m.decision = Plan(m.now, []*Config{m.config}, []*Workload{&m.workload})
		m.config.Pending = m.decision.Pending[m.config]
		for _, o := range m.decision.Outcomes {
			m.config.Versions[o.Number-1].Outcome = &o.VersionOutcome
		}
		step := m.decision.Steps[0]
		m.workload.State = step.State
		if step.Patch {
			m.asks = append(m.asks, "restart")
			return
		}
		u := step.State.Update
		for _, pod := range step.Reload {
			pod.Reload = Reload{Request: RequestOf(u), Waiting: true}
			m.next[pod.UID] = u.To.Versions["app"]
		}
		if len(step.Reload) > 0 {
			m.asks = append(m.asks, fmt.Sprint(len(step.Reload), " ", u.To.Versions["app"]))
		}
	}
}

func (m *reloadModel) observe() {
	var newest string
	for _, v := range m.config.Versions {
		if !v.Failed() {
			newest = v.Hash
		}
	}
	m.workload.Newest = v1alpha1.Versions{"app": newest}
	for _, pod := range m.workload.Pods {
		m.answer(pod)
		had := pod.Versions["app"]
		if had == "flap" && m.now.Second()%10 == 0 {
			pod.Health = Health{Ready: !pod.Ready, Since: m.now}
		}
		pod.Wanted, pod.Causes, pod.Reload.Possible = newest, nil, had != newest
		if had != newest {
			pod.Causes = []Cause{{Config: m.config, Edit: true}}
		}
	}
}

func (m *reloadModel) answer(pod *Pod) {
	next := m.next[pod.UID]
	if !pod.Reload.Waiting || next == "hang" {
		return
	}
	pod.Reload.Waiting = false
	switch {
	case next == "refuse":
		pod.Reload.Refusal = "no"
		return
	case next == "crash":
		pod.Health = Health{Since: m.now, Restarted: true, CrashLoop: true}
	case next == "bounce" || !pod.Ready:
		pod.Health = Health{Ready: true, Since: m.now, Restarted: true}
	}
	pod.Versions = v1alpha1.Versions{"app": next}
}

func TestReload(t *testing.T) {
	const long = 15 * time.Minute
	edit := func(hash string, d time.Duration) func(*reloadModel) {
		return func(m *reloadModel) { m.edit(hash, d) }
	}
	for name, test := range map[string]struct {
		replicas int
		events   func(*reloadModel)
		want     string
	}{
		"one pod goes first":      {20, edit("new", 30*time.Second), "RollingOut: 1 new"},
		"then the rest":           {20, edit("new", long), "Applied: 1 new, 19 new"},
		"not too many at once":    {81, edit("new", long), "Applied: 1 new, 50 new, 30 new"},
		"a refusal":               {20, edit("refuse", long), "RolledBack: 1 refuse"},
		"a crash":                 {20, edit("crash", long), "RolledBack: 1 crash, 1 good"},
		"a pod that flaps":        {20, edit("flap", long), "RolledBack: 1 flap, 1 good"},
		"no answer":               {20, edit("hang", long), "RolledBack: 1 hang, 1 good"},
		"a program that restarts": {3, edit("bounce", long), "Applied: 1 bounce, 1 bounce, 1 bounce"},
		"an edit that is reverted": {3, func(m *reloadModel) {
			m.edit("new", 10*time.Second)
			m.edit("good", long)
		}, "Applied: 1 new, 1 good"},
		"a pod that missed the new pins": {2, func(m *reloadModel) {
			m.edit("new", 10*time.Second)
			m.addPod("good")
			m.run(long)
		}, "Applied: 1 new, 2 new"},
		"a pod that is created with a harmful version": {2, func(m *reloadModel) {
			m.edit("hang", 10*time.Second)
			m.addPod("hang")
			m.run(long)
		}, "RolledBack: 1 hang, 2 good"},
		"a cure": {1, func(m *reloadModel) {
			m.workload.Pods[0].Health = Health{Since: m.now, Restarted: true, CrashLoop: true}
			m.edit("new", long)
		}, "Applied: 1 new"},
		"onChange: Restart": {2, func(m *reloadModel) {
			m.config.Policy.Restarts = true
			m.edit("new", long)
		}, "RollingOut: restart"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newReloadModel(test.replicas)
			test.events(m)
			progress := m.decision.Progress[m.config]
			got := progress.Reason + ": " + strings.Join(m.asks, ", ")
			if got != test.want {
				t.Errorf("got %q, want %q: %s", got, test.want, progress.Message)
			}
		})
	}
}
