package guard

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/inlay-k8s/inlay/internal/promise"
)

var (
	findingsTotal = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "inlay_promise_findings_total",
		Help: "Findings in reviews of Promises, by rule and verdict.",
	}, []string{"rule", "verdict"})

	scansTotal = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "inlay_promise_background_scans_total",
		Help: "Scans of admitted Promises that were finished in the background, " +
			"by result: clean, warning, reader, failed or dropped.",
	}, []string{"result"})

	layerBytesTotal = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
		Name: "inlay_promise_layer_bytes_total",
		Help: "Size of the image layers that were not in the cache, and were asked of registries.",
	})
)

// CountLayer counts an image layer that is read from a registry.
func CountLayer(size int64) { layerBytesTotal.Add(float64(size)) }

func countFindings(report *promise.Report) {
	for _, f := range report.Findings {
		findingsTotal.WithLabelValues(string(f.Rule), string(f.Verdict)).Inc()
	}
}
