package guard

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/inlay-k8s/inlay/internal/promise"
)

// maxFindings keeps a reply readable, and within what the API server passes on.
const maxFindings = 20

// Decision is the answer to a write. The zero Decision admits it.
type Decision struct {
	// Refusal is the reason for refusing the write, if it is refused.
	Refusal  string
	Warnings []string
}

func decide(report *promise.Report) Decision {
	var rejections, warnings []string
	for _, f := range report.Findings {
		if f.Verdict == promise.Reject {
			rejections = append(rejections, f.String())
		} else {
			warnings = append(warnings, f.String())
		}
	}
	d := Decision{Warnings: truncate(warnings)}
	switch {
	case len(rejections) > 0:
		d.Refusal = refusal(report, truncate(rejections))
	case report.Allowed != "" && len(warnings) > 0:
		d.Warnings = append(d.Warnings, "admitted by its annotation: "+report.Allowed)
	case report.Remedy != "":
		d.Warnings = append(d.Warnings, report.Remedy)
	}
	// The API server drops a warning that has a control character.
	for i, warning := range d.Warnings {
		d.Warnings[i] = strings.Join(strings.FieldsFunc(warning, unicode.IsControl), " ")
	}
	return d
}

func refusal(report *promise.Report, rejections []string) string {
	offence := "relies, or may rely, on reading"
	if report.HasReader() {
		offence = "reads"
	}
	advice := strings.TrimSpace(report.Remedy + " " + promise.Override)
	return fmt.Sprintf("Promise %q %s its static dependencies:\n  %s\n%s",
		report.Name, offence, strings.Join(rejections, "\n  "), advice)
}

func truncate(lines []string) []string {
	if more := len(lines) - maxFindings; more > 0 {
		return append(lines[:maxFindings], fmt.Sprintf("and %d more; `inlay promise check` lists them all", more))
	}
	return lines
}
