// Package render turns a base, the overrides of some PodConfigs and a schema into
// the bytes of one file, and findings about them. It does no I/O. No finding,
// error or change that it returns holds a value that came from a Secret.
package render

import (
	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/schema"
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
	// Config is the PodConfig's name.
	Config string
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
	Findings Findings
	// Format is the format that the file was written in.
	Format v1alpha1.Format
}
