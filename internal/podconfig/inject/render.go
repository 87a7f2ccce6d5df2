package inject

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// Source gives all that a plan and its files depend on. It returns the same pointers until an object changes.
type Source interface {
	plan.Inputs
	// Schema returns nil if there is no ConfigSchema of that name.
	// For one that does not load, the error wraps ErrBadSchema.
	Schema(name string) (*schema.Schema, error)
}

// ErrBadSchema marks the error of a ConfigSchema that exists but does not load.
var ErrBadSchema = errors.New("the ConfigSchema does not load")

// Revision is a rendered file.
type Revision struct {
	// Name is the same on every replica. It is empty if the findings refuse the file.
	Name     string
	Findings podconfig.Findings
	// Sum is a digest of the content.
	Sum [sha256.Size]byte

	versions string
	sources  plan.Sources
	input    render.Input
	// format is the one that the file is written in.
	format v1alpha1.Format
	// atStart is true if the pod renders the file, and the content is the input of that render.
	atStart bool
	// result is weak because content is needed once, to store it, and a commented nova.conf is large.
	result weak.Pointer[render.Result]
	once   sync.Once
	used   atomic.Int64
}

// Result returns the file's content, with what is needed to show a diff of it.
func (r *Revision) Result() *render.Result {
	if result := r.result.Value(); result != nil {
		return result
	}
	return r.toStore(renderBounded(r.input))
}

// renderSlots bounds the renders at once, and so the memory that large bases can take.
var renderSlots = make(chan struct{}, 2)

func renderBounded(input render.Input) *render.Result {
	renderSlots <- struct{}{}
	defer func() { <-renderSlots }()
	return new(render.File(input))
}

// Reloadable reports whether a running program can go from an earlier content to this revision.
func (r *Revision) Reloadable(earlier []byte) bool {
	result := r.Result()
	return reload.Fits(result.Content) && result.Reloadable(earlier, r.input.Schema)
}

// Path is the file's path in its containers.
func (r *Revision) Path() string { return r.input.Path }

// Equal says whether two revisions have the same content.
func (r *Revision) Equal(other *Revision) bool { return r.Sum == other.Sum }

// Renderer renders a file once for each version of its inputs. The zero value is ready to use.
type Renderer struct {
	// Rendered, if set, is told of each file that is really rendered.
	Rendered func(refused bool)

	mu   sync.RWMutex
	memo map[memoKey]*Revision
}

// memoKey names a file's fileInputs but not their versions, so an input that changes often keeps one entry.
type memoKey struct {
	names  string
	schema *schema.Schema
}

// fileInputs are what a file is made from.
type fileInputs struct {
	file      *plan.File
	schema    *schema.Schema
	values    map[render.Ref]*plan.Object
	dropIns   []render.DropIn
	variables []string
	// names and versions tell these from all other fileInputs, the schema aside.
	names, versions []byte
	// findings are about what could not be had.
	findings podconfig.Findings
}

func readInputs(f *plan.File, src Source) (fileInputs, error) {
	buffer := make([]byte, 256)
	in := fileInputs{file: f, names: buffer[32:32], versions: buffer[:0:32]}
	in.note(f.Spec.Path, f.Base.Key)
	in.noteObject(f.Base.Object)
	if f.BaseUnknown {
		in.note("base unknown")
	}
	if f.AtStart {
		in.note("at start")
	}

	if err := in.readSchema(src); err != nil {
		return in, err
	}
	for _, l := range f.Layers {
		in.note(l.Config.Kind, l.Config.Name, l.File, l.Digest)
		for _, ref := range l.Refs {
			object, err := plan.Read(src, ref)
			if err != nil {
				return in, err
			}
			in.noteObject(object)
			missing := plan.DescribeMissing(object, ref)
			if missing != "" {
				in.findings.AddMissing(l.Config, render.SetPath(l.File), missing)
				continue
			}
			if in.values == nil {
				in.values = map[render.Ref]*plan.Object{}
			}
			in.values[ref] = object
		}
	}
	return in, nil
}

// readSchema reads the file's schema, if it names one. One that is missing or does not load is a finding.
func (in *fileInputs) readSchema(src Source) error {
	name := in.file.Spec.Schema
	if name == "" {
		return nil
	}
	var err error
	in.schema, err = src.Schema(name)
	if in.schema != nil || err != nil && !errors.Is(err, ErrBadSchema) {
		return err
	}
	l := in.file.Sets(func(spec *v1alpha1.File) bool { return spec.Schema == name })
	field := "files." + l.File + ".schema"
	if err != nil {
		in.findings.Refuse(l.Config, field, fmt.Sprintf("%q: %v", name, err))
		return nil
	}
	in.findings.AddMissing(l.Config, field,
		fmt.Sprintf("ConfigSchema %q does not exist; make it with `inlay schema import`", name))
	return nil
}

func (in *fileInputs) note(parts ...string) {
	for _, part := range parts {
		in.names = append(append(in.names, part...), 0)
	}
}

func (in *fileInputs) noteObject(o *plan.Object) {
	if o == nil {
		in.note("")
		return
	}
	in.note(string(o.Kind), o.Name, o.UID)
	in.versions = append(append(in.versions, o.Version...), 0)
}

func (in *fileInputs) input() render.Input {
	f := in.file
	input := render.Input{
		Path: f.Spec.Path, Format: f.Spec.Format, Schema: in.schema, Strict: f.Spec.Strict,
		Comments: f.Spec.Comments, Sections: f.Spec.Sections,
		Base: f.Base.Content(), BaseSecret: f.Base.Secret(), BaseUnknown: f.BaseUnknown,
		Values: map[render.Ref][]byte{}, DropIns: in.dropIns, Variables: in.variables,
	}
	// While its schema is missing, the rest of the file can still be checked.
	if input.Format == "" && f.Spec.Schema != "" && in.schema == nil {
		input.Format = render.FormatAwaitingSchema(f.Spec.Path)
	}
	for _, l := range f.Layers {
		input.Layers = append(input.Layers, l.Layer)
	}
	for ref, object := range in.values {
		input.Values[ref] = object.Data[ref.Key]
	}
	return input
}

var nameEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// name is a digest of the content, keyed with the UIDs of the Secrets that went into it. Only a reader
// of those Secrets knows them, so a reader of pods cannot use the name to test guesses at a value.
func (in *fileInputs) name(content []byte) string {
	var uids []string
	if in.file.Base.Secret() {
		uids = append(uids, in.file.Base.Object.UID)
	}
	for ref, object := range in.values {
		if ref.Kind == render.Secret {
			uids = append(uids, object.UID)
		}
	}
	slices.Sort(uids)
	// A Secret from a manifest has no UID, and then the name says nothing at all about the content.
	if slices.Contains(uids, "") {
		content = in.names
	}
	mac := hmac.New(sha256.New, fmt.Append(nil, slices.Compact(uids)))
	mac.Write(content)
	return plan.Prefix + plan.Slug(in.file.Name()) + "-" + nameEncoding.EncodeToString(mac.Sum(nil)[:10])
}

func (r *Renderer) render(in *fileInputs) *Revision {
	r.mu.RLock()
	rev := r.memo[memoKey{string(in.names), in.schema}]
	r.mu.RUnlock()
	if rev == nil || rev.versions != string(in.versions) {
		rev = r.remember(memoKey{string(in.names), in.schema}, string(in.versions))
	}
	rev.used.Store(time.Now().Unix())
	rev.once.Do(func() {
		rev.input, rev.atStart = in.input(), in.file.AtStart
		rev.sources = plan.SourcesOf(in.file, in.values)
		rendered := renderBounded(rev.input)
		rev.format = rendered.Format
		result := rev.toStore(rendered)
		rev.result, rev.Sum = weak.Make(result), sha256.Sum256(result.Content)
		rev.Findings = result.Findings
		if !rev.Findings.Refused() {
			rev.Name = in.name(result.Content)
		}
		if r.Rendered != nil {
			r.Rendered(rev.Name == "")
		}
	})
	return rev
}

func (r *Renderer) remember(key memoKey, versions string) *Revision {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.memo == nil {
		r.memo = map[memoKey]*Revision{}
	}
	if rev := r.memo[key]; rev == nil || rev.versions != versions {
		r.memo[key] = &Revision{versions: versions}
	}
	return r.memo[key]
}

// Forget drops the files that have not been asked for in the given time.
func (r *Renderer) Forget(unusedFor time.Duration) {
	before := time.Now().Add(-unusedFor).Unix()
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, rev := range r.memo {
		if rev.used.Load() < before {
			delete(r.memo, key)
		}
	}
}
