package render

import (
	"cmp"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/internal/podconfig/format/tree"
)

// fileFormat is a format's syntax, and how a PodConfig's conf maps onto it.
type fileFormat struct {
	syntax format.Format
	// merge lays the layers, lowest first, on the base.
	merge func(r *rendering, base source, layers []layer) format.Document
	// toConf returns the JSON of a conf that sets what content sets, or nil if options cannot say it.
	toConf func(content []byte) ([]byte, error)
}

// fileFormats has every format but raw.
var fileFormats = map[v1alpha1.Format]fileFormat{
	v1alpha1.FormatOslo:    lineFormat(format.Oslo, mergeOslo),
	v1alpha1.FormatINI:     lineFormat(format.INI, mergeINI),
	v1alpha1.FormatPaste:   lineFormat(format.Paste, mergePaste),
	v1alpha1.FormatLogging: lineFormat(format.Logging, mergeLogging),

	v1alpha1.FormatMySQL:      lineFormat(format.MySQL, mergePlain),
	v1alpha1.FormatUWSGI:      lineFormat(format.UWSGI, mergePlain),
	v1alpha1.FormatGrafana:    lineFormat(format.Grafana, mergePlain),
	v1alpha1.FormatProperties: lineFormat(format.Properties, mergePlain),
	v1alpha1.FormatPostgreSQL: lineFormat(format.PostgreSQL, mergePlain),
	v1alpha1.FormatRedis:      lineFormat(format.Redis, mergePlain),
	v1alpha1.FormatRabbitMQ:   lineFormat(format.RabbitMQ, mergePlain),
	v1alpha1.FormatLibvirt:    lineFormat(format.Libvirt, mergePlain),

	v1alpha1.FormatPolicy: {tree.YAML, mergePolicy, yamlFormat.toConf},
	v1alpha1.FormatYAML:   {tree.YAML, yamlFormat.merge, yamlFormat.toConf},
	v1alpha1.FormatJSON:   {tree.JSON, jsonFormat.merge, jsonFormat.toConf},
	v1alpha1.FormatTOML:   {tree.TOML, tomlFormat.merge, tomlFormat.toConf},
}

var optionFormats = strings.TrimSuffix(strings.Join(v1alpha1.Formats(), ", "), ", "+string(v1alpha1.FormatRaw))

// HasSections reports whether a format's options stand under sections.
func HasSections(name v1alpha1.Format) bool {
	x, lineBased := fileFormats[name].syntax.(*format.Dialect)
	return lineBased && x.Sections != format.SectionsNone
}

// chooseFormat returns the format that the input names, or else the one that it implies.
func (r *rendering) chooseFormat() v1alpha1.Format {
	if r.in.Schema == nil {
		return cmp.Or(r.in.Format, v1alpha1.FormatRaw)
	}
	if r.in.Schema.IsJSON() {
		return r.formatForJSONSchema()
	}
	name := cmp.Or(r.in.Format, v1alpha1.FormatOslo)
	if name != v1alpha1.FormatOslo && name != v1alpha1.FormatRaw {
		r.report.warn(r.field("schema"),
			"a schema describes an oslo file, so it checks nothing in this %s file; remove it", name)
	}
	return name
}
