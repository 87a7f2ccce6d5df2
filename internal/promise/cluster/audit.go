package cluster

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/panics"
	"github.com/inlay-k8s/inlay/internal/promise"
)

// maxChecks is how many Promises are checked at once. Most of a check is waiting for a registry.
const maxChecks = 4

// Audit checks every Promise and PromiseRevision in a cluster, and that each Promise with static
// dependencies has exactly one Work for them. It changes nothing.
func Audit(ctx context.Context, c *promise.Checker, reader client.Reader) ([]*promise.Report, error) {
	// All is listed first, because images can take longer to read than a list's continue token lasts.
	checks, err := listChecks(ctx, c, reader)
	if err != nil {
		return nil, err
	}
	reports := make([]*promise.Report, len(checks))
	var group errgroup.Group
	group.SetLimit(maxChecks)
	for i, check := range checks {
		group.Go(panics.AsError(func() error {
			reports[i] = check()
			return ctx.Err()
		}))
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return reports, rejectCollisions(ctx, c.Mode, reader, reports)
}

// listChecks reads the cluster, and returns the check of each object.
func listChecks(ctx context.Context, c *promise.Checker, reader client.Reader) ([]func() *promise.Report, error) {
	works, err := listWorks(ctx, reader)
	if meta.IsNoMatchError(err) {
		const format = "the cluster does not have Kratix (it serves no Works of %s); choose another with --context"
		return nil, fmt.Errorf(format, promise.Kratix)
	}
	if err != nil {
		return nil, fmt.Errorf("listing Works: %w", err)
	}

	var checks []func() *promise.Report
	annotations := map[string]map[string]string{}
	err = forEach(ctx, reader, "Promise", func(object *unstructured.Unstructured) {
		name := object.GetName()
		p, err := decode(object, promise.Decode)
		if err != nil {
			checks = append(checks, func() *promise.Report { return c.Unreadable("Promise", name, err) })
			return
		}
		p = p.Compact()
		annotations[name] = p.Metadata.Annotations
		checks = append(checks, func() *promise.Report {
			report := c.Check(ctx, p)
			// The allow annotation excuses readers only, so it does not soften this.
			report.Add(c.Mode, works.check(p)...)
			return report
		})
	})
	if err != nil {
		return nil, err
	}

	err = forEach(ctx, reader, "PromiseRevision", func(object *unstructured.Unstructured) {
		name := object.GetName()
		r, err := decode(object, promise.DecodeRevision)
		if err != nil {
			checks = append(checks, func() *promise.Report { return c.Unreadable("PromiseRevision", name, err) })
			return
		}
		r.Metadata.Annotations = annotations[r.Spec.PromiseRef.Name]
		checks = append(checks, func() *promise.Report { return c.CheckRevision(ctx, r) })
	})
	return checks, err
}

// rejectCollisions turns warnings of a shared file name into rejections, if a Destination has all Promises' files in
// one directory.
func rejectCollisions(ctx context.Context, mode promise.Mode, reader client.Reader, reports []*promise.Report) error {
	isShared := func(f promise.Finding) bool { return f.Rule == promise.SharedFileName }
	hasShared := func(r *promise.Report) bool { return slices.ContainsFunc(r.Findings, isShared) }
	if mode == promise.WarnOnly || !slices.ContainsFunc(reports, hasShared) {
		return nil
	}
	anyFlat := false
	err := forEach(ctx, reader, "Destination", func(object *unstructured.Unstructured) {
		layout, _, _ := unstructured.NestedString(object.Object, "spec", "filepath", "mode")
		anyFlat = anyFlat || layout == "none"
	})
	if err != nil || !anyFlat {
		return err
	}
	for _, r := range reports {
		for i, f := range r.Findings {
			if isShared(f) {
				r.Findings[i].Verdict, r.Verdict = promise.Reject, promise.Reject
			}
		}
	}
	return nil
}

// forEach visits the objects of one of Kratix's kinds, a few at a time since each may be megabytes.
// A kind that this version of Kratix lacks has no objects.
func forEach(ctx context.Context, reader client.Reader, kind string, visit func(*unstructured.Unstructured)) error {
	for next := ""; ; {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(promise.Kratix.WithKind(kind + "List"))
		err := reader.List(ctx, &list, client.Limit(20), client.Continue(next))
		if err != nil && !meta.IsNoMatchError(err) {
			return fmt.Errorf("listing %ss: %w", kind, err)
		}
		for i := range list.Items {
			visit(&list.Items[i])
		}
		next = list.GetContinue()
		if next == "" {
			return nil
		}
	}
}

func decode[T any](object *unstructured.Unstructured, fromJSON func([]byte) (*T, error)) (*T, error) {
	data, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return fromJSON(data)
}
