package configupdate_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/exec"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
	"github.com/inlay-k8s/inlay/jobs/agent"
	"github.com/inlay-k8s/inlay/jobs/configupdate"
	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/gitserver"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/zuul"
)

// These tests have a real API server, git server and agent. In the place of a kubelet,
// a pod is a directory, in which the agent and a stand-in scheduler run within this process.
var cluster *apiserver.Server

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // these mostly wait; the command line can still say otherwise
	flag.Parse()
	if flag.Lookup("test.fuzz").Value.String() != "" {
		m.Run()
		return
	}
	var err error
	cluster, err = apiserver.Start(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := cluster.Stop(); err != nil {
		log.Fatal(err)
	}
}

// site is two schedulers, "a" and "b", that have loaded the one project "first".
type site struct {
	t       *testing.T
	config  *v1alpha1.ZuulTenantConfig
	repo    *gitserver.Repo
	zuul    *zuul.Cluster
	zuulURL string
	// Only the test changes pods, and a run reads it through pod.
	mu   sync.Mutex
	pods map[string]*sandbox
	// intercept, if set, may act before an exec, or take its place by returning an error.
	intercept func(pod string, req agentapi.Request, stdin *io.Reader) error
}

const specPath = "/var/lib/zuul/main.yaml"

// sandbox is a pod's files, log and scheduler.
type sandbox struct {
	zuul.Scheduler
	stop func()
	// path is what spec.path means here. It is the scheduler's TenantFile unless a test says otherwise.
	path string

	mu  sync.Mutex
	log []byte
}

// Write stamps lines as a container runtime does.
func (b *sandbox) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for line := range bytes.Lines(bytes.ReplaceAll(data, []byte(b.path), []byte(specPath))) {
		b.log = fmt.Appendf(b.log, "%s %s", time.Now().Format(time.RFC3339Nano), line)
	}
	return len(data), nil
}

func (b *sandbox) logged() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.log
}

func newSite(t *testing.T) *site {
	s := emptySite(t)
	s.startPod("a", zuul.TenantFile("first"))
	s.startPod("b", zuul.TenantFile("first"))
	return s
}

// emptySite has the repository, and no scheduler.
func emptySite(t *testing.T) *site {
	t.Parallel()
	s := &site{t: t, repo: gitserver.New(t), zuul: &zuul.Cluster{}, pods: map[string]*sandbox{}}
	server := httptest.NewServer(s.zuul.Handler())
	t.Cleanup(server.Close)
	s.zuulURL = server.URL

	url, credentials := s.repo.HTTPS("127.0.0.1")
	meta := metav1.ObjectMeta{Namespace: cluster.Namespace(t), Name: "zuul"}
	s.config = &v1alpha1.ZuulTenantConfig{ObjectMeta: meta, Spec: v1alpha1.ZuulTenantConfigSpec{
		Selector: metav1.LabelSelector{MatchLabels: map[string]string{"run": "scheduler"}},
		Git:      v1alpha1.GitSource{URL: url, SecretRef: &corev1.LocalObjectReference{Name: "zuul"}},
	}}
	must.Do(t, cluster.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: meta, Data: credentials}))
	must.Do(t, cluster.Client.Create(t.Context(), s.config))
	s.commit("first")
	return s
}

// applied is a site after one run.
func applied(t *testing.T) *site {
	s := newSite(t)
	s.want(s.run(), v1alpha1.OutcomeApplied, "full")
	return s
}

func (s *site) commit(projects ...string) string {
	return s.commitFile(zuul.TenantFile(projects...))
}

func (s *site) commitFile(file string) string {
	return s.repo.Commit(map[string]string{"zuul/main.yaml": file})
}

func (s *site) useWeb() {
	s.edit(func(spec *v1alpha1.ZuulTenantConfigSpec) { spec.WebURL = s.zuulURL })
}

func (s *site) edit(change func(*v1alpha1.ZuulTenantConfigSpec)) {
	s.status()
	change(&s.config.Spec)
	must.Do(s.t, cluster.Client.Update(s.t.Context(), s.config))
}

func (s *site) status() v1alpha1.ZuulTenantConfigStatus {
	s.config.Status = v1alpha1.ZuulTenantConfigStatus{}
	must.Do(s.t, cluster.Client.Get(s.t.Context(), client.ObjectKeyFromObject(s.config), s.config))
	return s.config.Status
}

func (s *site) startPod(name, file string) {
	box := s.createPod(name)
	must.Do(s.t, os.WriteFile(box.TenantFile, []byte(file), 0o644))
	s.startScheduler(box)
}

// createPod makes a pod in which the agent runs, with no file and no scheduler yet.
func (s *site) createPod(name string) *sandbox {
	dir, err := os.MkdirTemp("", "zuul") // a socket's path must be short
	must.Do(s.t, err)
	box := &sandbox{stop: func() {}, Scheduler: zuul.Scheduler{
		Name: name, TenantFile: filepath.Join(dir, "main.yaml"), Socket: filepath.Join(dir, "socket"), Cluster: s.zuulURL,
	}}
	box.Log, box.path = box, box.TenantFile
	s.t.Cleanup(func() { box.stop(); os.RemoveAll(dir) })
	s.mu.Lock()
	s.pods[name] = box
	s.mu.Unlock()
	s.newPod(name)
	s.setSchedulerState(name, corev1.ContainerState{})
	return box
}

func (s *site) startScheduler(box *sandbox) {
	started := metav1.Now()
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = box.Run(ctx) })
	box.stop = func() { cancel(); running.Wait() }
	kube.Eventually(s.t, func() error { _, err := os.Stat(box.Socket); return err })
	s.setSchedulerState(box.Name, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}})
}

func (s *site) setSchedulerState(name string, state corev1.ContainerState) {
	pod := &corev1.Pod{}
	must.Do(s.t, cluster.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.config.Namespace, Name: name}, pod))
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: sidecar.Name, State: running}}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "scheduler", State: state, Ready: state.Running != nil}}
	must.Do(s.t, cluster.Client.Status().Update(s.t.Context(), pod))
}

func (s *site) newPod(name string) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.config.Namespace, Name: name, Labels: s.config.Spec.Selector.MatchLabels},
		Spec: corev1.PodSpec{
			NodeName: "node",
			Containers: []corev1.Container{{
				Name: "scheduler", Image: "zuul",
				VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: "/var/lib/zuul"}},
			}},
			Volumes: []corev1.Volume{{Name: "data"}},
		},
	}
	addition, err := sidecar.For(s.config, pod, plan.Image{Name: "inlay"})
	must.Do(s.t, err)
	pod.Spec.InitContainers = []corev1.Container{addition.Container}
	pod.Spec.Volumes = append(pod.Spec.Volumes, addition.Volumes...)
	must.Do(s.t, cluster.Client.Create(s.t.Context(), pod))
}

func (s *site) deletePod(name string) {
	s.pods[name].stop()
	s.mu.Lock()
	delete(s.pods, name)
	s.mu.Unlock()
	pods := cluster.Clientset.CoreV1().Pods(s.config.Namespace)
	must.Do(s.t, pods.Delete(s.t.Context(), name, *metav1.NewDeleteOptions(0)))
}

func (s *site) pod(name string) *sandbox {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pods[name]
}

func (s *site) Exec(
	ctx context.Context, pod *corev1.Pod, container string, argv []string, stdin io.Reader, stdout io.Writer,
) error {
	if argv[0] == "python3" {
		return s.pod(pod.Name).PrintStored(ctx, stdout)
	}
	if argv[0] == "cat" {
		content, err := os.ReadFile(strings.Replace(argv[2], specPath, s.pod(pod.Name).path, 1))
		if err != nil {
			return exec.CodeExitError{Err: err, Code: 1}
		}
		_, err = stdout.Write(content)
		return err
	}
	req, err := agentapi.Parse(argv[1], argv[2:])
	if err == nil && s.intercept != nil {
		err = s.intercept(pod.Name, req, &stdin)
	}
	box := s.pod(pod.Name)
	switch {
	case errors.Is(err, errSilent):
		return nil
	case err != nil || ctx.Err() != nil:
		return errors.Join(err, ctx.Err())
	case box == nil || container != sidecar.Name:
		return errors.New("container not found")
	}
	req.Path, req.Socket = box.path, box.Socket
	return (&agent.Agent{Stdin: stdin, Stdout: stdout}).Run(ctx, req)
}

// errSilent makes an exec do nothing and report success, as a real one can.
var errSilent = errors.New("silent")

func (s *site) Follow(ctx context.Context, pod *corev1.Pod, _ string, _ time.Time) (io.ReadCloser, error) {
	box := s.pod(pod.Name)
	if box == nil {
		return nil, errors.New("pod not found")
	}
	reader, writer := io.Pipe()
	go func() {
		defer writer.Close()
		for sent := 0; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			n, _ := writer.Write(box.logged()[sent:])
			sent += n
		}
	}()
	return reader, nil
}

func (s *site) Log(_ context.Context, pod *corev1.Pod, _ string) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(s.pod(pod.Name).logged())), nil
}

// outcome is a run's result and messages.
type outcome struct {
	configupdate.Result
	log string
}

func (s *site) run(set ...func(*configupdate.Options)) outcome { return s.runIn(s.t.Context(), set...) }

func (s *site) runIn(ctx context.Context, set ...func(*configupdate.Options)) outcome {
	var messages strings.Builder
	updater, err := configupdate.New(cluster.Config, s.config.Namespace, "zuul", cli.NewPrinter(&messages))
	if err != nil {
		return outcome{log: err.Error()}
	}
	updater.Containers = s
	options := configupdate.DefaultOptions()
	options.PodTimeout, options.StartTimeout, options.ConfirmTimeout = time.Minute, time.Minute, time.Minute
	options.WebDelay = 0
	for _, set := range set {
		set(&options)
	}
	result := updater.Run(ctx, options)
	return outcome{result, messages.String() + result.Message}
}

// want checks an outcome, and the commands that Zuul has got since the last check.
func (s *site) want(got outcome, want v1alpha1.Outcome, commands string, texts ...string) {
	s.t.Helper()
	var sent []string
	for _, c := range s.zuul.TakeCommands() {
		sent = append(sent, strings.TrimSuffix(c.Line, "-reconfigure"))
	}
	lacks := slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(got.log, text) })
	if got.Outcome != want || commands != "any" && strings.Join(sent, " ") != commands || lacks || s.zuul.Jams() > 0 {
		s.t.Fatalf("%s after %q and %d jams, want %s after %q, saying %q:\n%s",
			got.Outcome, sent, s.zuul.Jams(), want, commands, texts, got.log)
	}
}

// wantLoaded checks that Zuul runs these projects, and that every scheduler has their file.
func (s *site) wantLoaded(projects ...string) {
	s.t.Helper()
	want := []string{"local/config"}
	for _, p := range projects {
		want = append(want, "local/"+p)
	}
	slices.Sort(want)
	if !slices.Equal(s.zuul.Loaded(), want) {
		s.t.Fatalf("Zuul has %v, want %v", s.zuul.Loaded(), want)
	}
	for name, box := range s.pods {
		if got, _ := os.ReadFile(box.TenantFile); string(got) != zuul.TenantFile(projects...) {
			s.t.Fatalf("pod %s has:\n%.1000s", name, got)
		}
	}
}
