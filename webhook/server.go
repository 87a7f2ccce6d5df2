package webhook

import (
	"crypto/tls"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/inlay-k8s/inlay/internal/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
	"github.com/inlay-k8s/inlay/internal/survey"
)

// Injector answers /mutate-pods and /validate-configs.
type Injector struct {
	Cache   *revision.Cache
	Options *plan.Options
	Scope   *survey.Scope
	// Live reads from the API server itself, and Watched from informers.
	Live    client.Client
	Watched client.Reader
}

// Register adds the injector's paths to a server.
func (in *Injector) Register(server webhook.Server) {
	in.Cache.Rendered = countRender
	server.Register("/mutate-pods", handler("pods", in.mutatePod))
	server.Register("/validate-configs", handler("configs", in.validateConfig))
}

// HTTP1 keeps the server to the protocol that the API server uses for webhooks, and so out of reach of HTTP/2's floods.
func HTTP1(config *tls.Config) {
	config.NextProtos = []string{"http/1.1"}
}

var draining atomic.Bool

// Drain makes every reply close its connection. The API server does not retry a review on
// a connection that closes under it, so it must have dropped them all before the process ends.
func Drain() { draining.Store(true) }
