package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/promise"
)

// The labels by which Kratix finds the Work that schedules a Promise's static dependencies.
const (
	promiseNameLabel = "kratix.io/promise-name"
	workTypeLabel    = "kratix.io/work-type"
	staticWorkType   = "static-dependency"
	// Before v0.67 a Promise had one Work for all that it scheduled, with this label and no type.
	promiseIDLabel = "kratix-promise-id"
)

// works is the Works that schedule static dependencies, by Promise.
type works struct {
	static  map[string][]string
	untyped map[string]bool
}

func listWorks(ctx context.Context, reader client.Reader) (works, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(promise.Kratix.WithKind("WorkList"))
	err := reader.List(ctx, &list, client.InNamespace(promise.SystemNamespace))
	w := works{static: map[string][]string{}, untyped: map[string]bool{}}
	for _, work := range list.Items {
		switch work.Labels[workTypeLabel] {
		case staticWorkType:
			name := work.Labels[promiseNameLabel]
			w.static[name] = append(w.static[name], work.Name)
		case "":
			w.untyped[work.Labels[promiseIDLabel]] = true
		}
	}
	return w, err
}

// check returns a finding unless the Promise has the one Work that it needs.
func (w works) check(p *promise.Promise) []promise.Finding {
	names := w.static[p.Metadata.Name]
	f := promise.Finding{Verdict: promise.Reject, Rule: promise.StaticWork}
	switch {
	case len(p.Spec.Dependencies) == 0, p.Metadata.DeletionTimestamp != "":
		return nil
	case len(names) == 1, len(names) == 0 && w.untyped[p.Metadata.Name]:
		return nil
	case len(names) == 0:
		f.Message = "no Work in " + promise.SystemNamespace + " schedules its static dependencies; " +
			"Kratix makes one when it reconciles the Promise, so look at the Promise's status"
	default:
		f.Message = fmt.Sprintf("%d Works in %s claim its static dependencies (%s); "+
			"Kratix cannot reconcile it until all but one are deleted",
			len(names), promise.SystemNamespace, strings.Join(slices.Sorted(slices.Values(names)), ", "))
	}
	return []promise.Finding{f}
}
