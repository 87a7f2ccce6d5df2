package render

import (
	"fmt"
	"regexp"
	"strconv"
)

// Severity says whether a finding stops the file from being written.
type Severity string

// The severities.
const (
	Warning Severity = "Warning"
	Refusal Severity = "Refusal"
)

// Finding is one fault, and what to do about it.
type Finding struct {
	Severity Severity `json:"severity"`
	// Config is the PodConfig at fault. It is empty for a finding in the base's
	// own lines, which no PodConfig caused and which never refuses.
	Config string `json:"config,omitzero"`
	// Path is a --set path such as conf.nova_conf.default.debug, or a file's path and line.
	Path    string `json:"path"`
	Message string `json:"message"`
}

// String gives "path: message".
func (f Finding) String() string { return f.Path + ": " + f.Message }

// Findings is a list of findings, in a fixed order.
type Findings []Finding

// Refusals returns the findings that stop the file from being written.
func (fs Findings) Refusals() Findings {
	var kept Findings
	for _, f := range fs {
		if f.Severity == Refusal {
			kept = append(kept, f)
		}
	}
	return kept
}

// maxFindings bounds each severity, and so the time spent on suggestions.
const maxFindings = 200

// report gathers findings.
type report struct {
	findings Findings
	seen     map[Finding]bool
	counts   map[Severity]int
}

// refuse reports a fault. In lines that no PodConfig answers for, it is a warning.
func (r *report) refuse(at place, format string, args ...any) {
	if at.excused {
		r.warn(at, format, args...)
		return
	}
	r.add(Refusal, at, fmt.Sprintf(format, args...))
}

func (r *report) warn(at place, format string, args ...any) {
	r.add(Warning, at, fmt.Sprintf(format, args...))
}

func (r *report) add(severity Severity, at place, message string) {
	if r.seen == nil {
		r.seen, r.counts = map[Finding]bool{}, map[Severity]int{}
	}
	finding := Finding{Severity: severity, Config: at.config, Path: at.String(), Message: message}
	if r.seen[finding] {
		return
	}
	if r.counts[severity]++; r.counts[severity] <= maxFindings {
		r.seen[finding] = true
		r.findings = append(r.findings, finding)
	}
}

// full reports whether findings are now only being counted.
func (r *report) full() bool {
	return r.counts[Refusal] >= maxFindings || r.counts[Warning] >= maxFindings
}

func (r *report) finish(file place) Findings {
	for _, severity := range []Severity{Refusal, Warning} {
		if more := r.counts[severity] - maxFindings; more > 0 {
			r.findings = append(r.findings, Finding{severity, file.config, file.String(), fmt.Sprintf("%d more findings are not listed", more)})
		}
	}
	return r.findings
}

// doubt reports what is probably, but not surely, a mistake. Only strict refuses it.
func (r *renderer) doubt(at place, format string, args ...any) {
	if r.Strict {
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
