package plan

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// Finding is a fault in a config, or in what it would do to a pod. Its Config is a Config's ID.
type Finding struct {
	render.Finding
	// Missing says that the fault is an object that does not exist yet.
	Missing bool `json:"missing,omitzero"`
}

// String names the config, the place and the fault.
func (f Finding) String() string {
	if f.Config == "" {
		return f.Finding.String()
	}
	return Describe(f.Config) + ": " + f.Finding.String()
}

// SplitID returns the kind and the name in a Config's ID.
func SplitID(id string) (kind, name string) {
	if kind, name, ok := strings.Cut(id, "/"); ok {
		return kind, name
	}
	return v1alpha1.PodConfigKind, id
}

// Describe names the config with that ID in a message.
func Describe(id string) string {
	kind, name := SplitID(id)
	return fmt.Sprintf("%s %q", kind, name)
}

// Findings may hold one finding many times, because each container and each pod is planned by itself.
type Findings []Finding

// Add appends findings.
func (fs *Findings) Add(more ...Finding) {
	*fs = append(*fs, more...)
}

// Distinct returns each finding once, in order.
func (fs Findings) Distinct() Findings {
	seen := sets.New[Finding]()
	return fs.Where(func(f Finding) bool {
		defer seen.Insert(f)
		return !seen.Has(f)
	})
}

// Refuse adds a refusal.
func (fs *Findings) Refuse(config, path, message string) {
	fs.Add(Finding{Finding: render.Finding{Severity: render.Refusal, Config: config, Path: path, Message: message}})
}

// Warn adds a warning.
func (fs *Findings) Warn(config, path, message string) {
	fs.Add(Finding{Finding: render.Finding{Severity: render.Warning, Config: config, Path: path, Message: message}})
}

// Lack adds a refusal for an object that does not exist yet.
func (fs *Findings) Lack(config, path, message string) {
	fs.Add(Finding{render.Finding{Severity: render.Refusal, Config: config, Path: path, Message: message}, true})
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

// Relaxed returns the findings with those for which relax reports true made warnings.
func (fs Findings) Relaxed(relax func(Finding) bool) Findings {
	relaxed := slices.Clone(fs)
	for i, f := range fs {
		if relax(f) {
			relaxed[i].Severity = render.Warning
		}
	}
	return relaxed
}

// Refused says whether any finding is a refusal.
func (fs Findings) Refused() bool {
	return slices.ContainsFunc(fs, func(f Finding) bool { return f.Severity == render.Refusal })
}

// Refusal lists every refusal, one a line, or is empty.
func (fs Findings) Refusal() string {
	return strings.Join(fs.lines(render.Refusal), "\n")
}

// Warnings lists every warning.
func (fs Findings) Warnings() []string {
	return fs.lines(render.Warning)
}

func (fs Findings) lines(severity render.Severity) []string {
	var lines []string
	for _, f := range fs.Distinct() {
		if f.Severity == severity {
			lines = append(lines, f.String())
		}
	}
	return lines
}
