package webhook

import (
	"context"
	"fmt"
	"net/http"

	"github.com/spf13/pflag"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/cluster"
	"github.com/inlay-k8s/inlay/internal/promise/guard"
	"github.com/inlay-k8s/inlay/internal/promise/image"
)

// PromiseOptions are the settings of the Promise guard.
type PromiseOptions struct {
	// Mode says what is rejected. The default is Enforce.
	Mode promise.Mode
	// Registries lists the hosts that images may be fetched from. "*" is all of them.
	// With an empty list, or "none", images are not looked at.
	Registries []string
}

// BindFlags declares the options as flags.
func (o *PromiseOptions) BindFlags(flags *pflag.FlagSet) {
	o.Mode = promise.Enforce
	flags.Var(&o.Mode, "promises-mode",
		"what the Promise guard rejects: Enforce (readers), Warn (nothing) or Strict (warnings too)")
	flags.StringSliceVar(&o.Registries, "promises-registries", []string{"*"},
		`registries that pipeline images may be fetched from: hosts such as `+
			`registry.example.org:5000 or *.example.org, "*" or "none"`)
}

// SetupPromises serves /validate-promises. It watches nothing, so it needs no Kratix in the cluster.
func SetupPromises(mgr manager.Manager, o PromiseOptions) error {
	hosts := image.Hosts(o.Registries)
	if err := hosts.Validate(); err != nil {
		return fmt.Errorf("--promises-registries: %w", err)
	}
	checker := &promise.Checker{Mode: o.Mode, Objects: cluster.Objects{Reader: mgr.GetAPIReader()}}
	if !hosts.None() {
		checker.Images = image.NewFetcher(image.Options{Hosts: hosts, OnScan: guard.CountLayer})
	}
	g := guard.New(checker, mgr.GetEventRecorder("inlay"))
	mgr.GetWebhookServer().Register("/validate-promises", promiseHandler(g))
	return mgr.Add(g)
}

func promiseHandler(g *guard.Guard) http.Handler {
	return handler("promises", func(ctx context.Context, req *request[guard.Object]) verdict {
		if req.Operation != admissionv1.Create && req.Operation != admissionv1.Update {
			return verdict{}
		}
		decision := g.Review(ctx, guard.Write{Name: req.Name, New: req.Object, Old: req.OldObject, DryRun: req.DryRun})
		return verdict{refusal: decision.Refusal, warnings: decision.Warnings}
	})
}
