// Package render turns a base, the overrides of some PodConfigs and a schema into
// the bytes of one file, and findings about them. It does no I/O. No finding,
// error or change that it returns holds a value that came from a Secret.
package render

import (
	"cmp"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// Input is all that one file is made from.
type Input struct {
	// Path is the file's path in the container.
	Path string
	// Format is inferred when it is empty.
	Format   v1alpha1.Format
	Schema   *schema.Schema
	Strict   bool
	Comments v1alpha1.Comments
	// Sections maps a section to the schema's section whose options it takes.
	Sections map[string]string

	Base []byte
	// BaseSecret says that the base came from a Secret.
	BaseSecret bool
	// BaseUnknown says that no pod is at hand, so findings that depend on the base do not refuse.
	BaseUnknown bool

	// Layers may come in any order.
	Layers []Layer
	// Values holds what the layers' Refs name. A value that reads an absent one is
	// skipped without a finding, because the caller has reported it.
	Values map[Ref][]byte
	// DropIns are the mounted files of this file's .conf.d directory.
	DropIns []DropIn
}

// Layer is what one PodConfig says about the file.
type Layer struct {
	Config podconfig.Key
	// File is the file's key under conf.
	File     string
	Priority int32
	// Conf is the JSON of conf.<file>. It may be nil.
	Conf []byte
}

// DropIn is a file that the service reads along with the rendered one.
type DropIn struct {
	Path    string
	Content []byte
	// Secret says that it came from a Secret.
	Secret bool
}

// Result is a rendered file.
type Result struct {
	// Content is nil if, and only if, a finding refuses the file.
	Content  []byte
	Findings podconfig.Findings
	// Format is the format that the file was written in.
	Format v1alpha1.Format

	// public says that none of the content is from a Secret.
	public bool
	// settings is nil where the file was not assembled option by option.
	settings func() map[string]setting
}

// MaxBytes is the largest file, as it is the most that a Secret holds.
const MaxBytes = 1 << 20

// renderer is the state of one call of File.
type renderer struct {
	Input
	report

	// file is the place for faults that no one value causes.
	file place
	// partial says that the base or a value is not at hand, so the file cannot be judged as a whole.
	partial bool
	claims  map[string]claim
	// listed holds what Refs tells the caller to read.
	listed map[Ref]bool
	// expanded counts the bytes that references and templates have produced.
	expanded int
}

// File renders one file. The same input gives the same bytes and findings, whatever
// the order of its layers and of their keys.
func File(in Input) Result {
	r := &renderer{Input: in, partial: in.BaseUnknown, claims: map[string]claim{}, listed: map[Ref]bool{}}
	layers := r.readLayers()
	format := r.format()
	bottom, layers := r.applyOverride(layers)

	result := Result{Content: bottom.content, Format: format, public: bottom.hidden == "" && (len(layers) == 0 || len(r.listed) == 0)}
	if len(bottom.content) <= MaxBytes {
		r.write(&result, bottom, layers)
	}
	if len(result.Content) > MaxBytes {
		r.tooLarge()
	}
	if findings := r.finish(r.file); len(findings.Refusals()) > 0 {
		result = Result{Format: format, Findings: findings}
	} else {
		result.Findings = findings
		result.Content = append([]byte{}, result.Content...)
	}
	return result
}

func (r *renderer) write(result *Result, bottom source, layers []layer) {
	var file interface {
		bytes() []byte
		settings() map[string]setting
	}
	switch result.Format {
	case v1alpha1.FormatOslo:
		file = r.oslo(bottom, layers)
	case v1alpha1.FormatINI:
		file = r.ini(bottom, layers)
	case v1alpha1.FormatPaste:
		file = r.paste(bottom, layers)
	case v1alpha1.FormatLogging:
		file = r.logging(bottom, layers)
	case v1alpha1.FormatPolicy:
		file = r.policy(bottom, layers)
	case v1alpha1.FormatYAML, v1alpha1.FormatJSON:
		file = r.tree(bottom, layers, result.Format)
	case v1alpha1.FormatRaw:
		r.raw(bottom, layers)
		return
	default:
		r.refuse(r.field("format"), "%q is not a format; use %s or raw", result.Format, optionFormats)
		return
	}
	result.settings = file.settings
	if !bottom.override || len(layers) > 0 {
		result.Content = file.bytes()
	}
}

var optionFormats = strings.TrimSuffix(strings.Join(v1alpha1.Formats(), ", "), ", "+string(v1alpha1.FormatRaw))

func (r *renderer) format() v1alpha1.Format {
	if r.Schema == nil {
		return cmp.Or(r.Format, v1alpha1.FormatRaw)
	}
	format := cmp.Or(r.Format, v1alpha1.FormatOslo)
	if format != v1alpha1.FormatOslo && format != v1alpha1.FormatRaw {
		r.warn(r.field("schema"), "a schema describes an oslo file, so it checks nothing in this %s file; remove it", format)
	}
	return format
}

func (r *renderer) tooLarge() {
	remedy := "split it into several files, or put it on a volume and use mounts"
	if r.Schema != nil && r.commentLevel() == v1alpha1.CommentsAll {
		remedy = "set comments to Set or None, or " + remedy
	}
	r.refuse(r.file, "the file is over the limit of 1 MiB, which is all that a Secret holds; %s", remedy)
}
