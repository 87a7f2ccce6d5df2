package kratix

import (
	"context"
	"fmt"
	"slices"
	"strings"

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

// Audit judges every Promise and PromiseRevision in a cluster, and checks that each Promise with static
// dependencies has exactly one Work for them. It changes nothing.
func Audit(ctx context.Context, c *promise.Checker, cluster client.Reader) ([]*promise.Report, error) {
	works, err := staticWorks(ctx, cluster)
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("the cluster does not serve %s: Kratix is not installed", promise.Kratix)
	} else if err != nil {
		return nil, fmt.Errorf("listing Works: %w", err)
	}

	reports := []*promise.Report{}
	annotations := map[string]map[string]string{}
	err = each(ctx, cluster, "Promise", func(name string, data []byte) {
		p, err := promise.Decode(data)
		if err != nil {
			reports = append(reports, c.Unreadable("Promise", name, err))
			return
		}
		annotations[name] = p.Metadata.Annotations
		report := c.Check(ctx, p)
		if f, ok := checkWorks(p, works[name]); ok {
			// Neither the mode nor the annotation makes a missing Work acceptable.
			report.Findings, report.Verdict = append(report.Findings, f), promise.Reject
		}
		reports = append(reports, report)
	})
	if err != nil {
		return nil, fmt.Errorf("listing Promises: %w", err)
	}

	err = each(ctx, cluster, "PromiseRevision", func(name string, data []byte) {
		r, err := promise.DecodeRevision(data)
		if err != nil {
			reports = append(reports, c.Unreadable("PromiseRevision", name, err))
			return
		}
		r.Metadata.Annotations = annotations[r.Spec.PromiseRef.Name]
		reports = append(reports, c.CheckRevision(ctx, r))
	})
	if err != nil && !meta.IsNoMatchError(err) { // An older Kratix has no revisions.
		return nil, fmt.Errorf("listing PromiseRevisions: %w", err)
	}
	return reports, ctx.Err()
}

// each visits the objects of one of Kratix's kinds, a few at a time since each may be megabytes.
func each(ctx context.Context, cluster client.Reader, kind string, visit func(name string, data []byte)) error {
	for next := ""; ; {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(promise.Kratix.WithKind(kind + "List"))
		if err := cluster.List(ctx, &list, client.Limit(20), client.Continue(next)); err != nil {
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
func staticWorks(ctx context.Context, cluster client.Reader) (map[string][]string, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(promise.Kratix.WithKind("WorkList"))
	if err := cluster.List(ctx, &list, client.InNamespace(promise.SystemNamespace), client.MatchingLabels{workTypeLabel: staticWorkType}); err != nil {
		return nil, err
	}
	works := map[string][]string{}
	for _, work := range list.Items {
		works[work.Labels[promiseNameLabel]] = append(works[work.Labels[promiseNameLabel]], work.Name)
	}
	return works, nil
}

func checkWorks(p *promise.Promise, works []string) (promise.Finding, bool) {
	f := promise.Finding{Verdict: promise.Reject, Rule: promise.StaticWork}
	switch {
	case len(p.Spec.Dependencies) == 0 || p.Metadata.DeletionTimestamp != "" || len(works) == 1:
		return f, false
	case len(works) == 0:
		f.Message = fmt.Sprintf("no Work in %s schedules its static dependencies; Kratix v0.67 and later make one when they reconcile the Promise", promise.SystemNamespace)
	default:
		f.Message = fmt.Sprintf("%d Works in %s claim its static dependencies (%s); Kratix cannot reconcile it until all but one are deleted",
			len(works), promise.SystemNamespace, strings.Join(slices.Sorted(slices.Values(works)), ", "))
	}
	return f, true
}
