package revision

import (
	"errors"
	"maps"
	"sync/atomic"

	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// template stands for the replicas of one pod.
type template struct {
	namespace string
	hash      uint64
}

// precedent is the answer that a pod got, with all that it was worked out from. Planning is a
// pure function, so the pod's replicas get the same answer for as long as those inputs stay.
type precedent struct {
	Answer
	template template
	configs  *plan.Configs
	reads    []read
	// revisions are stored under names.
	revisions []*inject.Revision
	names     []string
}

func newPrecedent(t template, answer Answer, configs *plan.Configs, reads []read, o *inject.Outcome) *precedent {
	p := &precedent{Answer: answer, template: t, configs: configs, reads: reads, revisions: o.Revisions}
	for _, f := range o.Files {
		p.names = append(p.names, f.Revision)
	}
	return p
}

// holds makes every check and write that planning the pod would, and says whether all came out as before.
func (p *precedent) holds(v *View, dryRun bool) (bool, error) {
	for _, again := range p.reads {
		if same, err := again(v); !same || err != nil {
			return false, err
		}
	}
	for i, rev := range p.revisions {
		if name, err := v.keep(rev, dryRun); name != p.names[i] || err != nil {
			return false, err
		}
	}
	return true, nil
}

// read reads an input again, and says whether it is the same.
type read func(inject.Source) (bool, error)

// recorder notes what is read from a Source.
type recorder struct {
	inject.Source
	reads []read
}

func (r *recorder) Object(kind render.RefKind, name string) (*plan.Object, error) {
	was, err := r.Source.Object(kind, name)
	r.reads = append(r.reads, func(src inject.Source) (bool, error) {
		is, err := src.Object(kind, name)
		return is == was, err
	})
	return was, err
}

func (r *recorder) NodeLabels(name string) (map[string]string, error) {
	was, err := r.Source.NodeLabels(name)
	r.reads = append(r.reads, func(src inject.Source) (bool, error) {
		is, err := src.NodeLabels(name)
		return maps.Equal(is, was), err
	})
	return was, err
}

func (r *recorder) Schema(name string) (*schema.Schema, error) {
	was, err := r.Source.Schema(name)
	r.reads = append(r.reads, func(src inject.Source) (bool, error) {
		is, err := src.Schema(name)
		if errors.Is(err, inject.ErrBadSchema) {
			return false, nil // Planning reports it.
		}
		return is == was, err
	})
	return was, err
}

// precedents holds each precedent until another takes its place.
type precedents [256]atomic.Pointer[precedent]

func (ps *precedents) slot(t template) *atomic.Pointer[precedent] {
	return &ps[t.hash%uint64(len(ps))]
}

// get returns the template's precedent, or nil.
func (ps *precedents) get(t template) *precedent {
	if p := ps.slot(t).Load(); p != nil && p.template == t {
		return p
	}
	return nil
}

func (ps *precedents) put(p *precedent) { ps.slot(p.template).Store(p) }

// forget lets go of them all, and so of the old versions of inputs that they hold.
func (ps *precedents) forget() {
	for i := range ps {
		ps[i].Store(nil)
	}
}
