package webhook

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var (
	reviews = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "inlay_reviews_total",
		Help: "Admission reviews, by webhook and outcome: admitted, patched, refused or malformed.",
	}, []string{"webhook", "outcome"})

	reviewDuration = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "inlay_review_duration_seconds",
		Help:    "Time taken to answer an admission review.",
		Buckets: prometheus.ExponentialBuckets(0.0001, 3, 12),
	}, []string{"webhook"})

	renders = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "inlay_renders_total",
		Help: "Files rendered, by outcome: rendered or refused.",
	}, []string{"outcome"})
)

func countRender(refused bool) {
	if refused {
		renders.WithLabelValues("refused").Inc()
	} else {
		renders.WithLabelValues("rendered").Inc()
	}
}

// reviewMetrics are one webhook's series, looked up once so that a review does not pay for it.
type reviewMetrics struct {
	admitted, patched, refused, malformed prometheus.Counter
	duration                              prometheus.Observer
}

func newReviewMetrics(webhook string) reviewMetrics {
	return reviewMetrics{
		admitted:  reviews.WithLabelValues(webhook, "admitted"),
		patched:   reviews.WithLabelValues(webhook, "patched"),
		refused:   reviews.WithLabelValues(webhook, "refused"),
		malformed: reviews.WithLabelValues(webhook, "malformed"),
		duration:  reviewDuration.WithLabelValues(webhook),
	}
}

func (m reviewMetrics) observe(v verdict, took time.Duration) {
	switch {
	case v.refusal != "":
		m.refused.Inc()
	case len(v.patch) > 0:
		m.patched.Inc()
	default:
		m.admitted.Inc()
	}
	m.duration.Observe(took.Seconds())
}
