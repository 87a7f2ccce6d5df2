package importer

import (
	"cmp"
	"path"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// customaryNames are OpenStack's habits, most particular first. They are guesses, which the import prints
// for its user to see, and so go further than render.FormatFromName.
var customaryNames = render.FileNames{
	{v1alpha1.FormatPaste, []string{"*paste.ini"}},
	{v1alpha1.FormatLogging, []string{"*logging.conf", "*logging.ini"}},
	{v1alpha1.FormatPolicy, []string{"*policy.yaml", "*policy.yml", "*policy.json"}},
	{v1alpha1.FormatOslo, []string{"*_agent.ini", "*_conf.ini"}},
	{v1alpha1.FormatINI, []string{"*.ini", "*.filters", "rootwrap.conf", "*audit_map.conf", "ceph.conf"}},
	{v1alpha1.FormatRaw, []string{"nginx.conf", "httpd.conf", "apache2.conf", "fluent*.conf"}},
	{v1alpha1.FormatOslo, []string{"*.conf"}},
}

// formatOf guesses a file's format from its path.
func formatOf(file string) v1alpha1.Format {
	customary := customaryFormat(file)
	if customary == v1alpha1.FormatPolicy {
		return customary
	}
	return cmp.Or(render.FormatFromName(file), customary)
}

func customaryFormat(file string) v1alpha1.Format {
	if path.Base(path.Dir(file)) == "policy.d" {
		return v1alpha1.FormatPolicy
	}
	return cmp.Or(customaryNames.Match(file), v1alpha1.FormatRaw)
}

// lineBased reports whether a format is made of options, one to a line.
func lineBased(format v1alpha1.Format) bool {
	return !slices.Contains([]v1alpha1.Format{
		v1alpha1.FormatPolicy, v1alpha1.FormatYAML, v1alpha1.FormatJSON, v1alpha1.FormatTOML, v1alpha1.FormatRaw,
	}, format)
}
