package controller

import (
	"cmp"
	"context"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/observe"
	"github.com/inlay-k8s/inlay/internal/podconfig/rollout"
)

var (
	restarts = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "inlay_restarts_total",
		Help: "Updates of workloads that Inlay started, by kind of workload.",
	}, []string{"kind"})

	rollbacks = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "inlay_rollbacks_total",
		Help: "Workloads that Inlay took back to an earlier version, by kind of workload.",
	}, []string{"kind"})

	failedVersions = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "inlay_failed_versions_total",
		Help: "Versions of configs that failed, by reason: CheckFailed, RolledBack or Halted.",
	}, []string{"reason"})

	podsDesc = prometheus.NewDesc("inlay_pods",
		"Running pods of each config, by state: current, stale or missed. Only the leader reports them.",
		[]string{"namespace", "config", "state"}, nil)

	statusDesc = prometheus.NewDesc(
		"inlay_config_status",
		"1 for each config's true condition with its reason. Only the leader reports it.",
		[]string{"namespace", "config", "condition", "reason"},
		nil,
	)

	lastRunDesc = prometheus.NewDesc("inlay_zuul_last_run_timestamp_seconds",
		"When each ZuulTenantConfig's last run ended, with its outcome.",
		[]string{"namespace", "config", "outcome"}, nil)

	// configMetrics has a []prometheus.Metric for each namespace. It is replaced whole, so no series outlives its
	// config.
	configMetrics sync.Map
)

// setConfigMetrics takes an empty namespace for the ClusterPodConfigs.
func setConfigMetrics(namespace string, reports map[podconfig.Key]*report) {
	var series []prometheus.Metric
	gauge := func(desc *prometheus.Desc, value int32, labels ...string) {
		series = append(series, prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...))
	}
	for key, r := range reports {
		gauge(podsDesc, r.pods.Current, namespace, key.ID(), string(observe.Current))
		gauge(podsDesc, r.pods.Stale, namespace, key.ID(), string(observe.Stale))
		gauge(podsDesc, r.pods.Missed, namespace, key.ID(), string(observe.Missed))
		if reason := r.progress.Reason; reason != "" {
			gauge(statusDesc, 1, namespace, key.ID(), rollout.ConditionOf(reason), reason)
		}
	}
	configMetrics.Store(cmp.Or(namespace, clusterWide), series)
}

// collector reports the state that the controller and the Jobs last found.
type collector struct{ cache *inputs.Cache }

func (collector) Describe(descs chan<- *prometheus.Desc) {
	descs <- podsDesc
	descs <- statusDesc
	descs <- lastRunDesc
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	for _, series := range configMetrics.Range {
		for _, metric := range series.([]prometheus.Metric) {
			out <- metric
		}
	}
	for _, lister := range c.cache.Watched.Configs {
		configs, _ := lister.List(context.Background(), "") // A watch returns no error.
		for _, config := range configs {
			z, ok := config.Object.(*v1alpha1.ZuulTenantConfig)
			if ok && z.Status.LastRun != nil {
				ended, outcome := float64(z.Status.LastRun.Time.Unix()), string(z.Status.LastRun.Outcome)
				out <- prometheus.MustNewConstMetric(lastRunDesc, prometheus.GaugeValue, ended,
					z.Namespace, z.Name, outcome)
			}
		}
	}
}
