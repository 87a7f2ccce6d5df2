package importer

import (
	"path"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// customaryNames are OpenStack's habits, most particular first.
var customaryNames = []struct {
	format   v1alpha1.Format
	patterns []string
}{
	{v1alpha1.FormatPaste, []string{"*paste.ini"}},
	{v1alpha1.FormatLogging, []string{"*logging.conf", "*logging.ini"}},
	{v1alpha1.FormatPolicy, []string{"*policy.yaml", "*policy.yml", "*policy.json"}},
	{v1alpha1.FormatOslo, []string{"*_agent.ini", "*_conf.ini"}},
	{v1alpha1.FormatINI, []string{"*.ini", "*.filters", "rootwrap.conf", "*audit_map.conf", "ceph.conf"}},
	{v1alpha1.FormatOslo, []string{"*.conf"}},
	{v1alpha1.FormatYAML, []string{"*.yaml", "*.yml"}},
	{v1alpha1.FormatJSON, []string{"*.json"}},
	{v1alpha1.FormatTOML, []string{"*.toml"}},
}

// formatOf tells a file's format from its path.
func formatOf(file string) v1alpha1.Format {
	if path.Base(path.Dir(file)) == "policy.d" {
		return v1alpha1.FormatPolicy
	}
	for _, custom := range customaryNames {
		for _, pattern := range custom.patterns {
			if matched, _ := path.Match(pattern, path.Base(file)); matched {
				return custom.format
			}
		}
	}
	return v1alpha1.FormatRaw
}
