package podconfig

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a finding stops a config or a pod from being admitted.
type Severity string

// The severities.
const (
	Warning Severity = "Warning"
	Refusal Severity = "Refusal"
)

// Finding is one fault in a config, or in what the config would do to a pod.
type Finding struct {
	Severity Severity `json:"severity"`
	// Config is the config at fault. It is zero where none is, as for a fault in a base's own lines.
	Config Key `json:"config,omitzero"`
	// Path is a --set path such as conf.nova_conf.default.debug, or a file's path and line.
	Path string `json:"path"`
	// Message says what is wrong and what to do. It never holds a value from a Secret.
	Message string `json:"message"`
	// Missing is true if the fault is an object that does not exist yet.
	Missing bool `json:"missing,omitzero"`
	// InBase is true for a fault in a base's own lines, which no edit of the config brought.
	InBase bool `json:"-"`
	// File and Line locate the fault in a manifest. Only commands that read manifests set them.
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
}

// String gives the manifest and the config, where they are known, and then the path and the message.
func (f Finding) String() string {
	message := f.Path + ": " + f.Message
	if !f.Config.IsZero() {
		message = f.Config.String() + ": " + message
	}
	if f.File != "" {
		message = fmt.Sprintf("%s:%d: %s", f.File, f.Line, message)
	}
	return message
}

// IsRefusal reports whether the finding stops admission.
func (f Finding) IsRefusal() bool { return f.Severity == Refusal }

// IsMissing reports whether the fault is an object that does not exist yet.
func (f Finding) IsMissing() bool { return f.Missing }

// Findings may hold one finding many times, because each container and each pod is planned separately.
type Findings []Finding

// Add appends findings.
func (fs *Findings) Add(more ...Finding) {
	*fs = append(*fs, more...)
}

// Refuse adds a refusal.
func (fs *Findings) Refuse(config Key, path, message string) {
	fs.Add(Finding{Severity: Refusal, Config: config, Path: path, Message: message})
}

// Warn adds a warning.
func (fs *Findings) Warn(config Key, path, message string) {
	fs.Add(Finding{Severity: Warning, Config: config, Path: path, Message: message})
}

// AddMissing adds a refusal for an object that does not exist yet.
func (fs *Findings) AddMissing(config Key, path, message string) {
	fs.Add(Finding{Severity: Refusal, Config: config, Path: path, Message: message, Missing: true})
}

// Where returns the findings for which keep reports true.
func (fs Findings) Where(keep func(Finding) bool) Findings {
	var kept Findings
	for _, f := range fs {
		if keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// WithoutBaseFaults leaves out the faults in the bases' own lines.
func (fs Findings) WithoutBaseFaults() Findings {
	return fs.Where(func(f Finding) bool { return !f.InBase })
}

// Distinct returns each finding once, in order.
func (fs Findings) Distinct() Findings {
	seen := map[Finding]bool{}
	return fs.Where(func(f Finding) bool {
		repeated := seen[f]
		seen[f] = true
		return !repeated
	})
}

// DowngradeToWarnings returns a copy in which the findings that match are warnings.
func (fs Findings) DowngradeToWarnings(match func(Finding) bool) Findings {
	downgraded := slices.Clone(fs)
	for i, f := range fs {
		if match(f) {
			downgraded[i].Severity = Warning
		}
	}
	return downgraded
}

// Refused reports whether any finding is a refusal.
func (fs Findings) Refused() bool {
	return slices.ContainsFunc(fs, Finding.IsRefusal)
}

// Refusals returns the findings that are refusals.
func (fs Findings) Refusals() Findings {
	return fs.Where(Finding.IsRefusal)
}

// Refusal lists every refusal, one a line, or is empty.
func (fs Findings) Refusal() string {
	return strings.Join(fs.lines(Refusal), "\n")
}

// Err returns every refusal as one error, or nil.
func (fs Findings) Err() error {
	var errs []error
	for _, line := range fs.lines(Refusal) {
		errs = append(errs, errors.New(line))
	}
	return errors.Join(errs...)
}

// Warnings lists every warning.
func (fs Findings) Warnings() []string {
	return fs.lines(Warning)
}

func (fs Findings) lines(severity Severity) []string {
	var lines []string
	for _, f := range fs.Distinct() {
		if f.Severity == severity {
			lines = append(lines, f.String())
		}
	}
	return lines
}
