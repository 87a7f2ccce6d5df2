package render

import (
	"fmt"
	"path"
	"slices"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
)

// FileNames gives formats by patterns for the last part of a path.
type FileNames []struct {
	Format   v1alpha1.Format
	Patterns []string
}

// Match returns the format of the first row that matches a file, or nothing.
func (names FileNames) Match(file string) v1alpha1.Format {
	for _, row := range names {
		for _, pattern := range row.Patterns {
			matched, _ := path.Match(pattern, path.Base(file))
			if matched {
				return row.Format
			}
		}
	}
	return ""
}

// fileNames are the names that tell a format.
var fileNames = FileNames{
	// Read as plain YAML, a file of oslo.policy's would take values that allow everyone.
	{"", []string{"policy.yaml", "policy.yml", "policy.json", "*ssl.cnf"}},
	{v1alpha1.FormatYAML, []string{"*.yaml", "*.yml"}},
	{v1alpha1.FormatJSON, []string{"*.json", "*.jsonc"}},
	{v1alpha1.FormatTOML, []string{"*.toml", "telegraf.conf"}},
	{v1alpha1.FormatProperties, []string{"*.properties", "zoo.cfg"}},
	{v1alpha1.FormatMySQL, []string{"*.cnf"}},
	{v1alpha1.FormatUWSGI, []string{"*uwsgi.ini"}},
	{v1alpha1.FormatGrafana, []string{"grafana.ini"}},
	{v1alpha1.FormatPaste, []string{"*-paste.ini"}},
	{v1alpha1.FormatPostgreSQL, []string{"postgresql.conf", "postgresql.auto.conf"}},
	{v1alpha1.FormatRedis, []string{"redis.conf", "valkey.conf", "sentinel.conf"}},
	{v1alpha1.FormatRabbitMQ, []string{"rabbitmq.conf"}},
	{v1alpha1.FormatLibvirt, []string{"libvirt.conf", "libvirtd.conf", "qemu.conf", "virt*d.conf"}},
}

// FormatFromName returns the format that a file's name leaves no doubt about, or nothing.
func FormatFromName(file string) v1alpha1.Format {
	if path.Base(path.Dir(file)) == "policy.d" {
		return ""
	}
	return fileNames.Match(file)
}

// INIFormat returns the format that "ini" stands for in a file: that of its reader, where the name or content tells.
func INIFormat(file string, content []byte) v1alpha1.Format {
	named := FormatFromName(file)
	switch {
	case named == v1alpha1.FormatMySQL || named == v1alpha1.FormatGrafana || named == v1alpha1.FormatUWSGI:
		return named
	case format.HasUWSGISection(content):
		return v1alpha1.FormatUWSGI
	}
	return v1alpha1.FormatINI
}

// detectFormat settles a format that is not given, or is given only as ini.
func (r *rendering) detectFormat(name v1alpha1.Format, base source, layers []layer) v1alpha1.Format {
	switch {
	case r.in.Format == "" && r.in.Schema == nil && slices.ContainsFunc(layers, layer.setsOptions):
		named := FormatFromName(r.in.Path)
		if named != "" {
			return named
		}
	case name == v1alpha1.FormatINI:
		name = INIFormat(r.in.Path, base.content)
		setsUWSGI := func(l layer) bool { return !l.conf.get("uwsgi").setsNothing() }
		if name == v1alpha1.FormatINI && slices.ContainsFunc(layers, setsUWSGI) {
			return v1alpha1.FormatUWSGI
		}
	}
	return name
}

var familyFormats = map[format.Family]v1alpha1.Format{
	format.JSON: v1alpha1.FormatJSON, format.YAML: v1alpha1.FormatYAML, format.Sectioned: v1alpha1.FormatINI,
}

// suggestFormat says which format to use for a base that is not of the dialect that it was parsed in.
func (r *rendering) suggestFormat(doc *format.File, content []byte) string {
	named, family := FormatFromName(r.in.Path), doc.Family()
	fits := func(x *format.Dialect) bool { return x != doc.Dialect && !x.ParseFile(content).IsForeign() }
	var other v1alpha1.Format
	switch {
	case named != "" && named != r.format:
		other = named
	case family == format.Sectioned && !fits(format.INI):
	case family != format.Unknown:
		other = familyFormats[family]
	case fits(format.INI):
		other = v1alpha1.FormatINI
	case fits(format.Redis):
		return fmt.Sprintf("set %s to redis if Redis reads it, or else to raw and use edits", r.field("format"))
	}
	if other == "" {
		return fmt.Sprintf("set %s to raw, and use edits", r.field("format"))
	}
	return fmt.Sprintf("set %s to %s, or to raw and use edits", r.field("format"), other)
}
