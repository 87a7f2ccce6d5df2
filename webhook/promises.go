package webhook

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/pflag"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/internal/promise/kratix"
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
	flags.Var(&o.Mode, "promises-mode", "what the Promise guard rejects: Enforce (readers), Warn (nothing) or Strict (warnings too)")
	flags.StringSliceVar(&o.Registries, "promises-registries", []string{"*"},
		`registries that pipeline images may be fetched from: hosts such as registry.example.org:5000 or *.example.org, "*" or "none"`)
}

// SetupPromises serves /validate-promises. It watches nothing, so it needs no Kratix in the cluster.
func SetupPromises(mgr manager.Manager, o PromiseOptions) error {
	hosts := image.Hosts(o.Registries)
	if err := hosts.Validate(); err != nil {
		return fmt.Errorf("--promises-registries: %w", err)
	}
	checker := &promise.Checker{Mode: o.Mode, Objects: kratix.Objects{Reader: mgr.GetAPIReader()}}
	if !hosts.None() {
		checker.Images = image.NewFetcher(image.Options{Hosts: hosts, OnScan: countLayer})
	}
	guard := newPromiseGuard(checker, mgr.GetEventRecorder("inlay"))
	mgr.GetWebhookServer().Register("/validate-promises", handler("promises", decode, guard.judge))
	return mgr.Add(guard.scans)
}

const (
	// maxPromiseChecks bounds the reviews that hold images and analyse them at once.
	maxPromiseChecks = 4
	// maxPromiseFindings keeps a reply readable, and within what the API server passes on.
	maxPromiseFindings = 20
)

type promiseGuard struct {
	checker *promise.Checker
	scans   *promiseScans
	slots   chan struct{}
}

func newPromiseGuard(checker *promise.Checker, events eventRecorder) *promiseGuard {
	return &promiseGuard{checker, newPromiseScans(checker, events), make(chan struct{}, maxPromiseChecks)}
}

// reviewedPromise keeps a decoding error to itself, since a Promise that is already stored must stay deletable.
type reviewedPromise struct {
	*promise.Promise
	err error
}

func (r *reviewedPromise) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	data, err := d.ReadValue()
	if err == nil {
		r.Promise, r.err = promise.Decode(data)
	}
	return err
}

func (g *promiseGuard) judge(ctx context.Context, req *request[reviewedPromise]) verdict {
	p, old := req.Object.Promise, req.OldObject.Promise
	switch {
	case req.Operation != admissionv1.Create && req.Operation != admissionv1.Update:
		return verdict{}
	case req.Object.err != nil && req.OldObject.err != nil:
		return verdict{warnings: []string{"not analysed: " + req.Object.err.Error()}}
	case req.Object.err != nil:
		return answer(g.checker.Unreadable("Promise", req.Name, req.Object.err))
	case p == nil, p.Metadata.DeletionTimestamp != "", req.Operation == admissionv1.Update && old != nil && p.JudgedAlike(old):
		// The webhook's matchConditions keep most of these away.
		return verdict{}
	}

	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(-min(promise.Grace, time.Until(deadline)/4)))
	defer cancel()
	select {
	case g.slots <- struct{}{}:
		defer func() { <-g.slots }()
	case <-ctx.Done(): // The check then fetches nothing.
	}
	report := g.checker.Check(ctx, p)
	countFindings(report)

	v := answer(report)
	// A refused or dry-run Promise is scanned too, so that its next review finds the images cached.
	isStored := v.refusal == "" && !req.DryRun
	if isStored {
		g.scans.forget(p)
	}
	if report.Pending() && g.scans.add(p, isStored) {
		const note = "the scan goes on in the background"
		if isStored {
			v.warnings = append(v.warnings, note+", and reports in the Promise's events")
		} else {
			v.warnings = append(v.warnings, note+": try again shortly")
		}
	}
	return v
}

func answer(report *promise.Report) verdict {
	var v verdict
	var offences []string
	for _, f := range report.Findings {
		if f.Verdict == promise.Reject {
			offences = append(offences, f.String())
		} else {
			v.warnings = append(v.warnings, f.String())
		}
	}
	v.warnings = abridge(v.warnings)
	switch {
	case len(offences) > 0:
		lines := append([]string{fmt.Sprintf("Promise %q relies, or may rely, on reading its static dependencies:", report.Name)}, abridge(offences)...)
		if report.Remedy != "" {
			lines[0] = fmt.Sprintf("Promise %q reads its static dependencies:", report.Name)
		}
		v.refusal = strings.Join(lines, "\n  ") + "\n" + strings.TrimSpace(report.Remedy+" "+promise.Override)
	case report.Allowed != "" && len(v.warnings) > 0:
		v.warnings = append(v.warnings, "admitted by its annotation: "+report.Allowed)
	case report.Remedy != "":
		v.warnings = append(v.warnings, report.Remedy)
	}
	// The API server drops a warning that has a control character.
	for i, warning := range v.warnings {
		v.warnings[i] = strings.Join(strings.FieldsFunc(warning, unicode.IsControl), " ")
	}
	return v
}

func abridge(lines []string) []string {
	if more := len(lines) - maxPromiseFindings; more > 0 {
		return append(lines[:maxPromiseFindings], fmt.Sprintf("and %d more; `inlay promise check` lists them all", more))
	}
	return lines
}
