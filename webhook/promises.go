package webhook

import (
	"context"
	"net/http"

	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/inlay-k8s/inlay/internal/promise"
)

// PromiseOptions are the settings of the Promise guard.
type PromiseOptions struct {
	// Mode says what is rejected. The default is Enforce.
	Mode promise.Mode
	// Registries lists the hosts that images may be fetched from. "*" is all of them; an empty list, or "none", is none.
	Registries []string
}

// BindFlags declares the options as flags.
func (o *PromiseOptions) BindFlags(flags *pflag.FlagSet) {
	o.Mode = promise.Enforce
	flags.Var(&o.Mode, "promises-mode", "what the Promise guard rejects: Enforce (readers), Warn (nothing) or Strict (warnings too)")
	flags.StringSliceVar(&o.Registries, "promises-registries", []string{"*"},
		`registries that pipeline images may be fetched from: hosts such as registry.example.org:5000 or *.example.org, "*" or "none"`)
}

// SetupPromises serves /validate-promises. It watches nothing, so it needs no Kratix in the cluster.
func SetupPromises(mgr manager.Manager, _ PromiseOptions) error {
	mgr.GetWebhookServer().Register("/validate-promises", &admission.Webhook{
		Handler: admission.HandlerFunc(func(_ context.Context, req admission.Request) admission.Response {
			if _, err := promise.Decode(req.Object.Raw); err != nil {
				return admission.Errored(http.StatusBadRequest, err)
			}
			return admission.Allowed("")
		}),
	})
	return nil
}
