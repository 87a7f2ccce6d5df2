package plan

import (
	"cmp"
	"slices"
)

// These methods keep the record of a running pod true while its files change in place.

// Encode returns the record as the pod's annotation holds it.
func (r *Record) Encode() string { return string(encode(r)) }

// Is reports whether the recorded file is the one that a planned file would replace.
func (f *RecordedFile) Is(planned *File) bool {
	gets := func(container string) bool { return slices.Contains(planned.Containers, container) }
	return f.Path == planned.Spec.Path && slices.ContainsFunc(f.Containers, gets)
}

// Set notes that the pod has another revision.
func (f *RecordedFile) Set(revision string, sources Sources) {
	f.Started = cmp.Or(f.Started, f.Revision)
	f.Revision, f.Sources = revision, sources
}

// Ask asks the sidecar for the reloadable files of a plan, in place of any earlier request.
func (r *Record) Ask(request string, wanted *Plan) {
	r.withdraw()
	r.Request, r.NextConfigs = request, wanted.record(nil).Configs
	for i := range r.Files {
		had := &r.Files[i]
		j := slices.IndexFunc(wanted.Files, had.Is)
		if j >= 0 && had.Reloads() && wanted.Files[j].Revision != had.Revision {
			had.Next, had.NextSources = wanted.Files[j].Revision, wanted.Files[j].Sources
		}
	}
}

// Waiting reports whether the sidecar has yet to answer a request. The record may be nil.
func (r *Record) Waiting() bool { return r != nil && len(r.NextConfigs) > 0 }

// AsksForFiles is false for a request that only takes an earlier one back.
func (r *Record) AsksForFiles() bool {
	return slices.ContainsFunc(r.Files, func(f RecordedFile) bool { return f.Next != "" })
}

// Confirm notes that the request has succeeded.
func (r *Record) Confirm() {
	r.Configs = r.NextConfigs
	for i := range r.Files {
		f := &r.Files[i]
		if f.Next != "" {
			f.Set(f.Next, f.NextSources)
		}
	}
	r.withdraw()
}

// Refuse notes that the request has failed, and that the pod has its earlier files.
func (r *Record) Refuse(why string) {
	r.withdraw()
	r.Refusal = why
}

func (r *Record) withdraw() {
	r.NextConfigs, r.Refusal = nil, ""
	for i := range r.Files {
		r.Files[i].Next, r.Files[i].NextSources = "", Sources{}
	}
}
