package controller

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/survey"
)

var (
	restarts = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "inlay_restarts_total",
		Help: "Rollouts that Inlay started, by kind of workload.",
	}, []string{"kind"})

	podsDesc = prometheus.NewDesc("inlay_pods",
		"Running pods of each config, by state: current, stale or missed. Only the leader reports them.",
		[]string{"namespace", "config", "state"}, nil)

	lastRunDesc = prometheus.NewDesc("inlay_zuul_last_run_timestamp_seconds",
		"When each ZuulTenantConfig's last run ended, with its outcome.",
		[]string{"namespace", "config", "outcome"}, nil)

	// podCounts has a map[string]v1alpha1.PodCounts for each namespace. It is replaced whole, so no series outlives its config.
	podCounts sync.Map
)

func setPodMetrics(namespace string, standings map[podconfig.Key]*standing) {
	counts := make(map[string]v1alpha1.PodCounts, len(standings))
	for key, s := range standings {
		counts[key.ID()] = s.counts
	}
	podCounts.Store(namespace, counts)
}

// collector reports the state that the controller and the Jobs last found.
type collector struct {
	watched client.Reader
	zuul    bool
}

func (collector) Describe(descs chan<- *prometheus.Desc) {
	descs <- podsDesc
	descs <- lastRunDesc
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	for namespace, counts := range podCounts.Range {
		for key, n := range counts.(map[string]v1alpha1.PodCounts) {
			for state, pods := range map[survey.State]int32{survey.Current: n.Current, survey.Stale: n.Stale, survey.Missed: n.Missed} {
				out <- prometheus.MustNewConstMetric(podsDesc, prometheus.GaugeValue, float64(pods), namespace.(string), key, string(state))
			}
		}
	}

	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var configs v1alpha1.ZuulTenantConfigList
	// The list fails only before the informer has synced.
	if !c.zuul || c.watched.List(ctx, &configs) != nil {
		return
	}
	for _, z := range configs.Items {
		if run := z.Status.LastRun; run != nil {
			out <- prometheus.MustNewConstMetric(lastRunDesc, prometheus.GaugeValue, float64(run.Time.Unix()), z.Namespace, z.Name, string(run.Outcome))
		}
	}
}
