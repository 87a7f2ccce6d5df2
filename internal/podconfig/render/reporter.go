package render

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// maxFindings bounds each severity, and so the time spent on suggestions.
const maxFindings = 200

// reporter gathers findings.
type reporter struct {
	strict   bool
	findings podconfig.Findings
	seen     map[podconfig.Finding]bool
	counts   map[podconfig.Severity]int
}

// refuse reports a fault. In lines that no PodConfig answers for, it is a warning.
func (r *reporter) refuse(at location, format string, args ...any) {
	if at.warnOnly {
		r.warn(at, format, args...)
		return
	}
	r.add(podconfig.Refusal, at, fmt.Sprintf(format, args...))
}

func (r *reporter) warn(at location, format string, args ...any) {
	r.add(podconfig.Warning, at, fmt.Sprintf(format, args...))
}

func (r *reporter) add(severity podconfig.Severity, at location, message string) {
	if r.seen == nil {
		r.seen, r.counts = map[podconfig.Finding]bool{}, map[podconfig.Severity]int{}
	}
	finding := podconfig.Finding{Severity: severity, Config: at.config, Path: at.String(), Message: message}
	finding.InBase = at.warnOnly && at.config.IsZero()
	if r.seen[finding] {
		return
	}
	r.counts[severity]++
	if r.counts[severity] <= maxFindings {
		r.seen[finding] = true
		r.findings = append(r.findings, finding)
	}
}

func (r *reporter) refused() bool { return r.counts[podconfig.Refusal] > 0 }

// full reports whether findings are now only being counted.
func (r *reporter) full() bool {
	return r.counts[podconfig.Refusal] >= maxFindings || r.counts[podconfig.Warning] >= maxFindings
}

func (r *reporter) finish(file location) podconfig.Findings {
	for _, severity := range []podconfig.Severity{podconfig.Refusal, podconfig.Warning} {
		if more := r.counts[severity] - maxFindings; more > 0 {
			r.findings = append(r.findings, podconfig.Finding{
				Severity: severity, Config: file.config, Path: file.String(),
				Message: fmt.Sprintf("%d more findings are not listed", more),
			})
		}
	}
	return r.findings
}

// refuseIfStrict reports what is probably, but not surely, a mistake. Only strict refuses it.
func (r *reporter) refuseIfStrict(at location, format string, args ...any) {
	if r.strict {
		r.refuse(at, format, args...)
	} else {
		r.warn(at, format, args...)
	}
}

var plainNumber = regexp.MustCompile(`^-?[0-9]{1,30}(\.[0-9]{1,30})?$`)

// describe is the only way that a value enters a message. hidden says what to
// call a value that must not be shown, and is otherwise empty.
func describe(value, hidden string) string {
	const longest = 100
	switch {
	case hidden != "":
		return hidden
	case plainNumber.MatchString(value):
		return value
	case len(value) > longest:
		return fmt.Sprintf("%.*q...", longest, value)
	}
	return strconv.Quote(value)
}
