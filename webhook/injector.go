package webhook

import (
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/revision"
)

// Injector answers /mutate-pods and /validate-configs.
type Injector struct {
	Cache   *revision.Cache
	Options *plan.Options
	Scope   *podconfig.Scope
	// Live reads from the API server itself, and Watched from informers.
	Live    client.Client
	Watched client.Reader
}

// Register adds the injector's paths to a server.
func (in *Injector) Register(server webhook.Server) {
	in.Cache.Rendered = countRender
	server.Register("/mutate-pods", handler("pods", newReplicas().decode, in.mutatePod))
	server.Register("/validate-configs", handler("configs", decode, in.validateConfig))
}
