package webhook

import (
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/inlay-k8s/inlay/internal/podconfig/admit"
	"github.com/inlay-k8s/inlay/internal/podconfig/validate"
)

// Injector answers for pods, configs and schemas.
type Injector struct {
	Admitter  *admit.Admitter
	Validator *validate.Validator
}

// Register adds the injector's paths to a server. The API server sends a pod to /mutate-pods/unenforced
// if its namespace lacks the label that every namespace with a config of its own has.
func (in *Injector) Register(server webhook.Server) {
	in.Validator.Cache.Rendered = countRender
	server.Register("/mutate-pods", handler("pods", in.podHandler(false)))
	server.Register("/mutate-pods/unenforced", handler("pods", in.podHandler(true)))
	server.Register("/validate-configs", handler("configs", in.validateConfig))
}
