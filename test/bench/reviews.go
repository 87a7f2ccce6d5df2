package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/test/bench/load"
	"github.com/inlay-k8s/inlay/test/kube"
)

// endpoint is a webhook that reviews are sent to directly.
type endpoint struct {
	name, url string
	pid       int
	pod       *corev1.Pod
	check     podCheck
}

func (b *bench) inlayEndpoint(name string, pod *corev1.Pod) endpoint {
	return endpoint{name, b.inlay.URL + "/mutate-pods", b.inlay.Replicas[0].PID(), pod, injected}
}

// speed is how an endpoint did under load.
type speed struct {
	// cpu is all that the process used, for each review.
	cpu, p50, p99 time.Duration
	rate          float64
}

func (s speed) cells() []string {
	return []string{duration(s.cpu), fmt.Sprintf("%.0f", s.rate), duration(s.p50), duration(s.p99)}
}

var speedHeader = []string{"CPU per review", "Reviews a second", "p50", "p99"}

func (b *bench) reviews(ctx context.Context) error {
	namespace, err := b.namespace(ctx, shopConfig)
	if err != nil {
		return err
	}
	pod, err := b.laterPod(ctx, namespace)
	if err != nil {
		return err
	}
	unique, other := pod.DeepCopy(), pod.DeepCopy()
	unique.Spec.Hostname = load.Unique
	other.Labels["application"] = "other"
	unselected := b.inlayEndpoint("Inlay, pods that no config selects", other)
	unselected.check = untouched
	endpoints := []endpoint{
		b.inlayEndpoint("Inlay, pods that all differ", unique),
		{"a stock controller-runtime webhook", b.baseline.url + "/defaulter", b.baseline.pid, unique, injected},
		b.inlayEndpoint("Inlay, replicas of one template", pod),
		unselected,
		{"a webhook that only reads the request", b.baseline.url + "/floor", b.baseline.pid, unique, untouched},
	}

	b.report.table("Reviews sent straight to each webhook",
		slices.Concat([]string{"Clients", "Webhook"}, speedHeader, []string{"Stock webhook's CPU over this"})...)
	for _, clients := range []int{4, 64} {
		speeds, err := b.compare(ctx, clients, endpoints...)
		if err != nil {
			return err
		}
		stock := speeds[1]
		for i, s := range speeds {
			names := []string{fmt.Sprint(clients), endpoints[i].name}
			b.report.line(slices.Concat(names, s.cells(), []string{times(ratio(stock.cpu, s.cpu))})...)
		}
	}

	inlay, inlayErr := usageOf(b.inlay.Replicas[0].PID())
	baseline, err := usageOf(b.baseline.pid)
	b.memoryTable("Memory after those reviews")
	b.memoryLine("Inlay", inlay)
	b.memoryLine("the stock webhook", baseline)
	return errors.Join(inlayErr, err, b.profile(ctx, "reviews", endpoints[0]))
}

func (b *bench) memoryTable(title string) {
	b.report.table(title, "", "Resident", "Without the program's file", "Peak")
}

func (b *bench) memoryLine(name string, u usage) {
	b.report.line(name, mebibytes(u.resident), mebibytes(u.own), mebibytes(u.peak))
}

// compare loads the endpoints in turns, and returns the median speed of each.
func (b *bench) compare(ctx context.Context, clients int, endpoints ...endpoint) ([]speed, error) {
	samples, err := alternate(b.rounds, endpoints, func(e endpoint) (speed, error) {
		return b.load(ctx, e, clients, b.turn)
	})
	var speeds []speed
	for _, s := range samples {
		speeds = append(speeds, speed{
			cpu:  medianOf(s, func(s speed) time.Duration { return s.cpu }),
			p50:  medianOf(s, func(s speed) time.Duration { return s.p50 }),
			p99:  medianOf(s, func(s speed) time.Duration { return s.p99 }),
			rate: medianOf(s, func(s speed) float64 { return s.rate }),
		})
	}
	return speeds, err
}

func (b *bench) load(ctx context.Context, e endpoint, n int, length time.Duration) (speed, error) {
	target, err := load.NewTarget(e.url, b.tls(), e.pod, e.check)
	if err != nil {
		return speed{}, err
	}
	clients, err := target.Connect(ctx, n)
	if err != nil {
		return speed{}, err
	}
	defer clients.Close()
	return timeLoad(ctx, clients, e.pid, length)
}

// timeLoad leaves out the CPU if pid is 0.
func timeLoad(ctx context.Context, clients load.Clients, pid int, length time.Duration) (speed, error) {
	used := func() (usage, error) {
		if pid == 0 {
			return usage{}, nil
		}
		return usageOf(pid)
	}
	// Warm the caches first.
	for sent := 0; sent < 100; {
		warmUp, err := clients.Run(ctx, length/7)
		if err != nil {
			return speed{}, err
		}
		sent += len(warmUp.Latencies)
	}
	before, err := used()
	if err != nil {
		return speed{}, err
	}
	result, err := clients.Run(ctx, length)
	if err != nil {
		return speed{}, err
	}
	after, err := used()
	cpu := (after.cpu - before.cpu) / time.Duration(len(result.Latencies))
	return speed{cpu: cpu, p50: result.Percentile(50), p99: result.Percentile(99), rate: result.Rate()}, err
}

// profile saves a CPU profile of Inlay under load and then a heap profile, if they were asked for.
func (b *bench) profile(ctx context.Context, name string, e endpoint) error {
	if b.profiles == "" {
		return nil
	}
	save := func(path, suffix string) error {
		profile, err := kube.Get(ctx, b.pprofURL+path)
		return errors.Join(err, os.WriteFile(filepath.Join(b.profiles, name+suffix), []byte(profile), 0o600))
	}
	var group errgroup.Group
	group.Go(func() error { return save("profile?seconds=5", "-cpu.pprof") })
	_, err := b.load(ctx, e, 4, 5*time.Second)
	return errors.Join(err, group.Wait(), save("heap?gc=1", "-heap.pprof"))
}
