package promises

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
)

// Check checks the Promises and PromiseRevisions among documents.
func Check(ctx context.Context, checker *promise.Checker, documents []manifest.Document) ([]*promise.Report, error) {
	var reports []*promise.Report
	for _, d := range documents {
		switch {
		case isKratix(d, "Promise"):
			p, err := promise.Decode(d.JSON)
			if err != nil {
				return nil, d.Errorf("%v", err)
			}
			reports = append(reports, checker.Check(ctx, p))
		case isKratix(d, "PromiseRevision"):
			r, err := promise.DecodeRevision(d.JSON)
			if err != nil {
				return nil, d.Errorf("%v", err)
			}
			reports = append(reports, checker.CheckRevision(ctx, r))
		case d.Group() == promise.Kratix.Group && strings.EqualFold(d.Kind, "Promise"):
			return nil, d.Errorf(`the kind must be written "Promise"`)
		}
	}
	if len(reports) == 0 {
		message := "the files hold no Promise of " + promise.Kratix.Group
		if len(documents) > 0 {
			first := documents[0]
			message += fmt.Sprintf("; the first object has apiVersion %q and kind %q", first.APIVersion, first.Kind)
		}
		return nil, errors.New(message)
	}
	return reports, ctx.Err()
}
