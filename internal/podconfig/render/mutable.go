package render

import (
	"maps"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// Reloadable reports whether a running program can go from an earlier rendering to this one. An oslo service
// reads again only the options that its schema marks as mutable. Nothing is known against any other file.
func (r *Result) Reloadable(earlier []byte, s *schema.Schema) bool {
	if s == nil || r.Format != v1alpha1.FormatOslo {
		return true
	}
	syntax := fileFormats[r.Format].syntax
	before, after := syntax.Parse(earlier).Settings(), syntax.Parse(r.Content).Settings()
	if before == nil || after == nil {
		return false
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	for name, setting := range all {
		option := s.Section(setting.Keys[0]).Option(setting.Keys[1])
		changed := !slices.Equal(before[name].Values, after[name].Values)
		if changed && (option == nil || !option.Mutable) {
			return false
		}
	}
	return true
}
