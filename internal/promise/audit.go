package promise

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The labels by which Kratix finds the Work that schedules a Promise's static dependencies.
const (
	promiseNameLabel = "kratix.io/promise-name"
	workTypeLabel    = "kratix.io/work-type"
	staticWorkType   = "static-dependency"
)

// Revision is a PromiseRevision: the copy of a Promise that pinned requests still run from.
type Revision struct {
	Metadata Metadata `json:"metadata"`
	Spec     struct {
		PromiseRef struct {
			Name string `json:"name"`
		} `json:"promiseRef"`
		PromiseSpec Spec `json:"promiseSpec"`
	} `json:"spec"`
}

// DecodeRevision reads a PromiseRevision from JSON.
func DecodeRevision(data []byte) (*Revision, error) {
	var r Revision
	if err := json.Unmarshal(data, &r, asKratix); err != nil {
		return nil, describe(err)
	}
	return &r, nil
}

// CheckRevision judges a revision as the Promise that it is a copy of.
func (c *Checker) CheckRevision(ctx context.Context, r *Revision) *Report {
	report := c.Check(ctx, &Promise{Metadata{Name: r.Spec.PromiseRef.Name, Annotations: r.Metadata.Annotations}, r.Spec.PromiseSpec})
	report.Kind, report.Name = "PromiseRevision", r.Metadata.Name
	return report
}

// Audit judges every Promise and PromiseRevision in a cluster, and checks that each Promise with static
// dependencies has exactly one Work for them. It changes nothing.
func (c *Checker) Audit(ctx context.Context, cluster client.Reader) ([]*Report, error) {
	works, err := staticWorks(ctx, cluster)
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("the cluster does not serve %s: Kratix is not installed", Kratix)
	} else if err != nil {
		return nil, fmt.Errorf("listing Works: %w", err)
	}

	reports := []*Report{}
	annotations := map[string]map[string]string{}
	err = each(ctx, cluster, "Promise", func(name string, data []byte) {
		p, err := Decode(data)
		if err != nil {
			reports = append(reports, c.Unreadable("Promise", name, err))
			return
		}
		annotations[name] = p.Metadata.Annotations
		report := c.Check(ctx, p)
		if f, ok := checkWorks(p, works[name]); ok {
			// Neither the mode nor the annotation makes a missing Work acceptable.
			report.Findings, report.Verdict = append(report.Findings, f), Reject
		}
		reports = append(reports, report)
	})
	if err != nil {
		return nil, fmt.Errorf("listing Promises: %w", err)
	}

	err = each(ctx, cluster, "PromiseRevision", func(name string, data []byte) {
		r, err := DecodeRevision(data)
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

// Unreadable returns the report on an object that could not be decoded.
func (c *Checker) Unreadable(kind, name string, err error) *Report {
	report := &Report{Kind: kind, Name: name, Findings: []Finding{{Verdict: Warn, Rule: NotAnalysed, Message: "not analysed: " + err.Error()}}}
	report.judge(c.Mode)
	return report
}

// each visits the objects of one of Kratix's kinds, a few at a time since each may be megabytes.
func each(ctx context.Context, cluster client.Reader, kind string, visit func(name string, data []byte)) error {
	for next := ""; ; {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(Kratix.WithKind(kind + "List"))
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
	list.SetGroupVersionKind(Kratix.WithKind("WorkList"))
	if err := cluster.List(ctx, &list, client.InNamespace(SystemNamespace), client.MatchingLabels{workTypeLabel: staticWorkType}); err != nil {
		return nil, err
	}
	works := map[string][]string{}
	for _, work := range list.Items {
		works[work.Labels[promiseNameLabel]] = append(works[work.Labels[promiseNameLabel]], work.Name)
	}
	return works, nil
}

func checkWorks(p *Promise, works []string) (Finding, bool) {
	f := Finding{Verdict: Reject, Rule: StaticWork}
	switch {
	case len(p.Spec.Dependencies) == 0 || p.Metadata.DeletionTimestamp != "" || len(works) == 1:
		return f, false
	case len(works) == 0:
		f.Message = fmt.Sprintf("no Work in %s schedules its static dependencies; Kratix v0.67 and later make one when they reconcile the Promise", SystemNamespace)
	default:
		f.Message = fmt.Sprintf("%d Works in %s claim its static dependencies (%s); Kratix cannot reconcile it until all but one are deleted",
			len(works), SystemNamespace, strings.Join(slices.Sorted(slices.Values(works)), ", "))
	}
	return f, true
}
