package render

import (
	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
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
	// DropIns are the other files that the service reads, in its order, and Variables the names of those
	// in its environment that start with VariablePrefix. They only add warnings and the types of sections.
	DropIns   []DropIn
	Variables []string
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
	Order  ReadOrder
}

// ReadOrder says when a service reads a DropIn, compared with the rendered file.
type ReadOrder int

// The orders.
const (
	// MaybeLater is for a file in the rendered one's drop-in directory, where the pod does not show the order.
	MaybeLater ReadOrder = iota
	Earlier
	Later
)

// Result is a rendered file.
type Result struct {
	// Content is nil if, and only if, a finding refuses the file.
	Content  []byte
	Findings podconfig.Findings
	// Format is the format that the file was written in.
	Format v1alpha1.Format

	// public says that none of the content is from a Secret.
	public bool
	// names has the keys that the layers spell out, which a diff may show even if a Secret has them too.
	names nameSet
	// document is nil where the file was not assembled option by option.
	document format.Document
	// input is nil for content that File did not render.
	input *Input
}

// MaxBytes is the largest file, as it is the most that a Secret holds.
const MaxBytes = 1 << 20

// rendering is what the steps of one call of File share.
type rendering struct {
	in Input
	// file is the location for faults that no one value causes.
	file location
	// format is the one that the file is written in.
	format v1alpha1.Format
	names  nameSet

	report    *reporter
	values    *resolver
	conflicts *conflicts
}

func newRendering(in Input) *rendering {
	report := &reporter{strict: in.Strict}
	return &rendering{
		in:        in,
		names:     nameSet{},
		report:    report,
		values:    &resolver{report: report, data: in.Values, refs: map[Ref]bool{}, missing: in.BaseUnknown},
		conflicts: &conflicts{report: report, latest: map[string]assignment{}},
	}
}

// incomplete reports whether the base or a value is not at hand, so that the file cannot be judged as a whole.
func (r *rendering) incomplete() bool { return r.values.missing }

// File renders one file. The same input gives the same bytes and findings, whatever
// the order of its layers and of their keys.
func File(in Input) Result {
	r := newRendering(in)
	layers := r.readLayers()
	name := r.chooseFormat()
	base, layers := r.applyOverride(layers)
	name = r.detectFormat(name, base, layers)
	r.format = name

	result := Result{Content: base.content, Format: name, names: r.names, input: &in}
	result.public = base.secretLabel == "" && (len(layers) == 0 || len(r.values.refs) == 0)
	if len(base.content) <= MaxBytes {
		r.write(&result, base, layers)
	}
	if len(result.Content) > MaxBytes || r.values.expanded > maxExpandedBytes {
		r.tooLarge()
	}
	findings := r.report.finish(r.file)
	if len(findings.Refusals()) > 0 {
		return Result{Format: name, Findings: findings}
	}
	result.Findings = findings
	result.Content = append([]byte{}, result.Content...)
	return result
}

func (r *rendering) write(result *Result, base source, layers []layer) {
	base, layers = r.applyEdits(result.Format, base, layers)
	result.Content = base.content
	if len(base.content) > MaxBytes {
		return
	}
	if result.Format == v1alpha1.FormatRaw {
		result.Content = mergeRaw(r, base, layers)
		return
	}
	row, known := fileFormats[result.Format]
	if !known {
		r.report.refuse(r.field("format"), "%q is not a format; use %s or raw", result.Format, optionFormats)
		return
	}
	result.document = row.merge(r, base, layers)
	if !base.override || len(layers) > 0 {
		result.Content = result.document.Bytes()
	}
}

func (r *rendering) tooLarge() {
	remedy := "split it into several files, or put it on a volume and use mounts"
	if r.in.Schema != nil && !r.in.Schema.IsJSON() && commentLevel(r.in) == v1alpha1.CommentsAll {
		remedy = "set comments to Set or None, or " + remedy
	}
	r.report.refuse(r.file, "the file is over the limit of 1 MiB, which is all that a Secret holds; %s", remedy)
}
