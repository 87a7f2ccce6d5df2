package promises

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
)

var errRelease = errors.New("a PromiseRelease only points at a Promise; " +
	"download the file at its spec.sourceRef.url, and give that with -f")

// Check checks the Promises and PromiseRevisions among documents, of which there must be some.
func Check(ctx context.Context, checker *promise.Checker, documents []manifest.Document) ([]*promise.Report, error) {
	var reports, releases []*promise.Report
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
		case isKratix(d, "PromiseRelease"):
			releases = append(releases, checker.Unreadable(d.Kind, d.Name, errRelease))
		case d.Group() == promise.Kratix.Group && strings.EqualFold(d.Kind, "Promise"):
			return nil, d.Errorf(`the kind must be written "Promise"`)
		}
	}
	if len(reports) == 0 {
		return nil, noPromise(documents)
	}
	return append(reports, releases...), ctx.Err()
}

// noPromise says why documents that hold no Promise are of no use.
func noPromise(documents []manifest.Document) error {
	for _, d := range documents {
		if isKratix(d, "PromiseRelease") {
			return d.Errorf("%v", errRelease)
		}
	}
	message := "the files hold no Promise of " + promise.Kratix.Group
	if len(documents) > 0 {
		first := documents[0]
		message += fmt.Sprintf("; the first object has apiVersion %q and kind %q", first.APIVersion, first.Kind)
	}
	return errors.New(message)
}
