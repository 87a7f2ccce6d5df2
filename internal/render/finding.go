package render

import (
	"strings"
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
func (fs Findings) Refusals() Findings { return fs.with(Refusal) }

// Warnings returns the other findings.
func (fs Findings) Warnings() Findings { return fs.with(Warning) }

func (fs Findings) with(severity Severity) Findings {
	var kept Findings
	for _, f := range fs {
		if f.Severity == severity {
			kept = append(kept, f)
		}
	}
	return kept
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, `.`, `\.`, `,`, `\,`, `=`, `\=`, `[`, `\[`)

// SetPath returns the path conf.<file>.<keys…> as Helm's --set takes it.
func SetPath(file string, keys ...string) string {
	path := "conf." + keyEscaper.Replace(file)
	for _, key := range keys {
		path += "." + keyEscaper.Replace(key)
	}
	return path
}

// OptionPath returns the --set path of an option in an oslo file.
func OptionPath(file, section, option string) string {
	if section == "DEFAULT" {
		section = "default"
	}
	return SetPath(file, section, option)
}
