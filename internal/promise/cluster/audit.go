package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/promise"
)

// The labels by which Kratix finds the Work that schedules a Promise's static dependencies.
const (
	promiseNameLabel = "kratix.io/promise-name"
	workTypeLabel    = "kratix.io/work-type"
	staticWorkType   = "static-dependency"
)

// maxChecks is how many Promises are judged at once. Most of a check is waiting for a registry.
const maxChecks = 4

// Audit judges every Promise and PromiseRevision in a cluster, and checks that each Promise with static
// dependencies has exactly one Work for them. It changes nothing.
func Audit(ctx context.Context, c *promise.Checker, reader client.Reader) ([]*promise.Report, error) {
	checks, err := gather(ctx, c, reader)
	if err != nil {
		return nil, err
	}
	reports := make([]*promise.Report, len(checks))
	var group errgroup.Group
	group.SetLimit(maxChecks)
	for i, check := range checks {
		group.Go(func() error {
			reports[i] = check()
			return ctx.Err()
		})
	}
	return reports, group.Wait()
}

// gather reads the cluster, and returns the check of each object. None runs meanwhile:
// images can take longer to read than the API server keeps a list's place.
func gather(ctx context.Context, c *promise.Checker, reader client.Reader) ([]func() *promise.Report, error) {
	works, err := staticWorks(ctx, reader)
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("the cluster does not have Kratix (it serves no Works of %s); choose another with --context", promise.Kratix)
	} else if err != nil {
		return nil, fmt.Errorf("listing Works: %w", err)
	}

	var checks []func() *promise.Report
	annotations := map[string]map[string]string{}
	err = each(ctx, reader, "Promise", func(name string, data []byte) {
		p, err := promise.Decode(data)
		if err != nil {
			checks = append(checks, func() *promise.Report { return c.Unreadable("Promise", name, err) })
			return
		}
		p = p.Compact()
		annotations[name] = p.Metadata.Annotations
		checks = append(checks, func() *promise.Report {
			report := c.Check(ctx, p)
			checkWorks(report, c.Mode, p, works[name])
			return report
		})
	})
	if err != nil {
		return nil, fmt.Errorf("listing Promises: %w", err)
	}

	err = each(ctx, reader, "PromiseRevision", func(name string, data []byte) {
		r, err := promise.DecodeRevision(data)
		if err != nil {
			checks = append(checks, func() *promise.Report { return c.Unreadable("PromiseRevision", name, err) })
			return
		}
		r.Metadata.Annotations = annotations[r.Spec.PromiseRef.Name]
		checks = append(checks, func() *promise.Report { return c.CheckRevision(ctx, r) })
	})
	if err != nil && !meta.IsNoMatchError(err) { // An older Kratix has no revisions.
		return nil, fmt.Errorf("listing PromiseRevisions: %w", err)
	}
	return checks, nil
}

// each visits the objects of one of Kratix's kinds, a few at a time since each may be megabytes.
func each(ctx context.Context, reader client.Reader, kind string, visit func(name string, data []byte)) error {
	for next := ""; ; {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(promise.Kratix.WithKind(kind + "List"))
		if err := reader.List(ctx, &list, client.Limit(20), client.Continue(next)); err != nil {
			return err
		}
		for _, item := range list.Items {
			data, err := item.MarshalJSON()
			if err != nil {
				return err
			}
			visit(item.GetName(), data)
		}
		if next = list.GetContinue(); next == "" {
			return nil
		}
	}
}

// staticWorks returns the names of the Works for static dependencies, by Promise.
func staticWorks(ctx context.Context, reader client.Reader) (map[string][]string, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(promise.Kratix.WithKind("WorkList"))
	if err := reader.List(ctx, &list, client.InNamespace(promise.SystemNamespace), client.MatchingLabels{workTypeLabel: staticWorkType}); err != nil {
		return nil, err
	}
	works := map[string][]string{}
	for _, work := range list.Items {
		works[work.Labels[promiseNameLabel]] = append(works[work.Labels[promiseNameLabel]], work.Name)
	}
	return works, nil
}

// checkWorks adds a finding to the report unless the Promise has the Works that it needs.
// The annotation excuses a reader, and so has no say here.
func checkWorks(report *promise.Report, mode promise.Mode, p *promise.Promise, works []string) {
	f := promise.Finding{Verdict: promise.Reject, Rule: promise.StaticWork}
	if mode == promise.WarnOnly {
		f.Verdict = promise.Warn
	}
	switch {
	case len(p.Spec.Dependencies) == 0 || p.Metadata.DeletionTimestamp != "" || len(works) == 1:
		return
	case len(works) == 0:
		f.Message = fmt.Sprintf("no Work in %s schedules its static dependencies; Kratix v0.67 and later make one when they reconcile the Promise", promise.SystemNamespace)
	default:
		f.Message = fmt.Sprintf("%d Works in %s claim its static dependencies (%s); Kratix cannot reconcile it until all but one are deleted",
			len(works), promise.SystemNamespace, strings.Join(slices.Sorted(slices.Values(works)), ", "))
	}
	report.Findings, report.Verdict = append(report.Findings, f), f.Verdict
}
