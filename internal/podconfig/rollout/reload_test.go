package rollout

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// reloadModel is one Deployment whose pods have sidecars. A pod's file is a version's hash, with the value of a
// Secret after it. A word in the file says what the program does: "refuse", "crash", "hang" (it never answers),
// "flap" (it keeps turning unready) or "bounce" (it restarts once). Any other file it takes.
type reloadModel struct {
	crashes
	now      time.Time
	config   *Config
	workload Workload
	secret   string
	// files are what each pod has confirmed, and next what it has been asked for.
	files, next map[types.UID]modelFile
	// asks lists, for each time that pods were asked, how many and for which file.
	asks     []string
	decision *Decision
}

type modelFile struct{ version, secret string }

func (f modelFile) String() string { return strings.TrimSpace(f.version + " " + f.secret) }

func (f modelFile) has(word string) bool { return strings.Contains(f.String(), word) }

// crashes is the rhythm of a container that crashes. The kubelet starts it every backOff.
// If it has no readiness probe, it is then ready for a moment.
type crashes struct{ backOff, readyFor time.Duration }

var rhythms = []crashes{
	{time.Minute, 0},
	{time.Minute, time.Second},
	{23 * time.Second, 2 * time.Second},
	{31 * time.Second, 10 * time.Second},
	{47 * time.Second, 25 * time.Second},
}

func newReloadModel(replicas int, rhythm crashes) *reloadModel {
	m := &reloadModel{crashes: rhythm, now: start, files: map[types.UID]modelFile{}, next: map[types.UID]modelFile{}}
	m.config = &Config{Key: podconfig.KeyOf("app"), Policy: PolicyOf(new(v1alpha1.PodConfigSpec))}
	m.workload = Workload{
		Kind: "Deployment", Name: "w", Replicas: replicas, Generation: 1,
		Template: "t", Templates: []string{"t"}, Configs: []*Config{m.config},
	}
	for range replicas {
		m.addPod()
	}
	m.edit("good", 2*time.Minute)
	return m
}

// addPod creates a pod as the webhook would.
func (m *reloadModel) addPod() *Pod {
	name := fmt.Sprint("p", len(m.workload.Pods))
	pod := &Pod{Name: name, UID: types.UID(name), Template: "t", Created: m.now, Health: Health{Ready: true, Since: m.now}}
	m.workload.Pods = append(m.workload.Pods, pod)
	m.files[pod.UID] = modelFile{cmp.Or(m.workload.State.Templates["t"]["app"], "good"), m.secret}
	return pod
}

// rotate changes the Secret, and lets time pass.
func (m *reloadModel) rotate(secret string, d time.Duration) {
	m.secret = secret
	m.run(d)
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
			m.next[pod.UID] = modelFile{u.To.Versions["app"], m.secret}
		}
		if len(step.Reload) > 0 {
			m.asks = append(m.asks, fmt.Sprint(len(step.Reload), " ", m.next[step.Reload[0].UID]))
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
	wanted := modelFile{newest, m.secret}
	for _, pod := range m.workload.Pods {
		m.answer(pod)
		had := m.files[pod.UID]
		m.runProgram(pod, had)
		pod.Health = pod.After(pod.Reload.Request)
		pod.Versions = v1alpha1.Versions{"app": had.version}
		pod.Wanted, pod.Causes, pod.Reload.Possible = wanted.String(), nil, had != wanted
		if had != wanted {
			pod.Causes = []Cause{{Config: m.config, Edit: had.version != newest, Had: had.version}}
		}
	}
}

func (m *reloadModel) answer(pod *Pod) {
	next := m.next[pod.UID]
	if !pod.Reload.Waiting || next.has("hang") {
		return
	}
	pod.Reload.Waiting = false
	switch {
	case next.has("refuse"):
		pod.Reload.Refusal = "no"
		return
	case next.has("crash") && pod.Ready:
		pod.Health = Health{Since: m.now, Restarted: true}
	case next.has("bounce"):
		pod.Health = Health{Ready: true, Since: m.now, Restarted: true}
	}
	m.files[pod.UID] = next
}

// runProgram does as the kubelet would. A pod that is down and has never restarted is one that is not scheduled.
func (m *reloadModel) runProgram(pod *Pod, file modelFile) {
	switch {
	case file.has("flap") && m.now.Second()%10 == 0:
		pod.Health = Health{Ready: !pod.Ready, Since: m.now, Restarted: true}
	case file.has("crash") && pod.Ready && pod.Restarted && m.now.Sub(pod.Since) >= m.readyFor:
		pod.Health = Health{Since: m.now, Restarted: true, CrashLoop: true, LastRun: pod.Since}
	case pod.Ready || !pod.Restarted || m.now.Sub(start)%m.backOff != 0:
	case file.has("crash") && m.readyFor == 0:
		pod.CrashLoop, pod.LastRun = true, m.now
	default:
		pod.Health = Health{Ready: true, Since: m.now, Restarted: true}
	}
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
		"a late revert takes no untried Secret to all pods": {20, func(m *reloadModel) {
			m.edit("new", 37*time.Second)
			m.secret = "crash"
			m.edit("good", long)
		}, "RolledBack: 1 new, 19 new, 1 good crash, 1 new crash"},
		"a pod that is created during the trial gets the old file first": {2, func(m *reloadModel) {
			m.edit("new", 10*time.Second)
			m.addPod()
			m.run(long)
		}, "Applied: 1 new, 2 new"},
		"and so never a harmful one": {2, func(m *reloadModel) {
			m.edit("hang", 10*time.Second)
			m.addPod()
			m.run(long)
		}, "RolledBack: 1 hang, 1 good"},
		"nor when the first pod is the only one": {1, func(m *reloadModel) {
			m.edit("new", 10*time.Second)
			m.addPod()
			m.run(long)
		}, "Applied: 1 new, 1 new"},
		"a pod that stays down vouches for no version": {2, func(m *reloadModel) {
			m.workload.Pods[1].Health, m.workload.Pods[1].Reload = Health{Since: start}, Reload{Request: "earlier"}
			m.edit("crash", 10*time.Second)
			m.rotate("two", long)
		}, "RolledBack: 1 crash, 1 crash two, 1 crash two, 2 good two"},
		"a pod that is created after the trial needs no reload": {2, func(m *reloadModel) {
			m.edit("new", 38*time.Second)
			m.addPod()
			m.run(long)
		}, "Applied: 1 new, 1 new"},
		"a Secret that changes during a trial gets its own": {20, func(m *reloadModel) {
			m.edit("new", 10*time.Second)
			m.rotate("crash", long)
		}, "Halted: 1 new, 1 new crash"},
		"a rollback leaves the pods that never got the change": {20, func(m *reloadModel) {
			m.edit("new", 10*time.Second)
			m.secret = "crash"
			m.edit("newer", long)
		}, "RolledBack: 1 new, 1 newer crash, 1 new crash"},
		"a harmful Secret that comes with an edit harms one pod": {20, func(m *reloadModel) {
			m.secret = "crash"
			m.edit("new", long)
		}, "RolledBack: 1 new crash, 1 good crash"},
		"even if that pod is deleted": {3, func(m *reloadModel) {
			m.secret = "crash"
			m.edit("new", long)
			pods := m.workload.Pods
			m.workload.Pods = pods[1:]
			m.run(3 * time.Second)
			pods[0].Created, pods[0].Reload = m.now, Reload{}
			m.workload.Pods = pods
			m.run(long)
		}, "RolledBack: 1 new crash, 1 good crash"},
		"a pod that was down before hides no harm to another": {3, func(m *reloadModel) {
			m.workload.Pods[2].Health = Health{Since: start}
			m.edit("crash", long)
		}, "RolledBack: 1 crash, 1 good"},
		"nor does it fail a good change": {3, func(m *reloadModel) {
			m.workload.Pods[2].Health = Health{Since: start}
			m.edit("new", long)
		}, "PodsUnhealthy: 1 new, 2 new"},
		"a Secret that was refused is changed back": {3, func(m *reloadModel) {
			m.rotate("refuse", long)
			m.rotate("", long)
		}, "Applied: 1 good refuse"},
		"a Secret that got no answer is changed back": {3, func(m *reloadModel) {
			m.rotate("hang", long)
			m.rotate("", long)
		}, "Applied: 1 good hang, 1 good"},
		"an edit cures what a Secret has harmed": {1, func(m *reloadModel) {
			m.rotate("crash", long)
			m.secret = "two"
			m.edit("new", long)
		}, "Applied: 1 good crash, 1 new two"},
		"a cure": {1, func(m *reloadModel) {
			m.workload.Pods[0].Health = Health{Since: m.now, Restarted: true, CrashLoop: true}
			m.edit("new", long)
		}, "Applied: 1 new"},
		"onChange: Restart": {2, func(m *reloadModel) {
			m.config.Policy.Restarts = true
			m.edit("new", long)
		}, "RollingOut: restart"},
	} {
		for _, rhythm := range rhythms {
			m := newReloadModel(test.replicas, rhythm)
			test.events(m)
			progress := m.decision.Progress[m.config]
			got := progress.Reason + ": " + strings.Join(m.asks, ", ")
			if got != test.want {
				t.Errorf("%s, with crashes %v:\n got %s\nwant %s\n%s", name, rhythm, got, test.want, progress.Message)
			}
		}
	}
}

func TestWrongRepairsAllGoToThePodThatIsDown(t *testing.T) {
	for _, rhythm := range rhythms {
		m := newReloadModel(3, rhythm)
		for i := range 30 {
			m.rotate(fmt.Sprint("crash ", i), 5*time.Minute+time.Second)
		}
		if got := m.decision.Progress[m.config].Reason; got != "Halted" || m.harmed() != 1 || len(m.asks) != 30 {
			t.Errorf("with crashes %v it is %s with %d pods harmed, after %q", rhythm, got, m.harmed(), m.asks)
		}
	}
}

func TestSecretThatGetsNoAnswerAndComesWithAnEditReachesOnePod(t *testing.T) {
	m := newReloadModel(3, rhythms[0])
	m.secret = "hang"
	m.edit("new", time.Hour)
	if len(m.next) != 1 {
		t.Errorf("%d pods were asked: %q", len(m.next), m.asks)
	}
}

// harmed counts the pods whose file makes them crash.
func (m *reloadModel) harmed() int {
	return len(filter(m.workload.Pods, func(pod *Pod) bool { return m.files[pod.UID].has("crash") }))
}

func TestEveryPodGetsATurnToReloadUnderASecretThatNeverRests(t *testing.T) {
	m := newReloadModel(5, rhythms[0])
	for i := range 50 {
		m.rotate(fmt.Sprint(i), 6*time.Second)
	}
	for uid, file := range m.files {
		if file.secret == "" {
			t.Errorf("pod %s has never been asked", uid)
		}
	}
}
