package plan

import (
	"bytes"
	"slices"
	"strconv"
	"sync"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json/jsontext"
)

// patcher writes the operations that take a pod from what it has to what the plan wants.
type patcher struct {
	plan *Plan
	// previous is the pod's record, or nil.
	previous *Record
	ops      []byte
	// edits go into the new record.
	edits []edit
	// text is where the new record is encoded.
	text bytes.Buffer
}

// patchers keep their buffers from pod to pod.
var patchers = sync.Pool{New: func() any { return new(patcher) }}

// Patch returns the JSON patch that gives the pod what is planned, or nil if it has that already.
// It is called once, on a plan that is not refused and whose files have their revisions.
func (p *Plan) Patch() []byte {
	w := patchers.Get().(*patcher)
	defer patchers.Put(w)
	w.plan, w.previous = p, p.PreviousRecord
	w.ops, w.edits = w.ops[:0], w.edits[:0]
	if p.targets != nil {
		p.layOut()
		w.volumes()
		for i := range p.targets {
			w.mounts(&p.targets[i])
			w.env(&p.targets[i])
			w.args(&p.targets[i])
		}
		// These come last, because they move the containers that the operations above name by index.
		w.initContainers()
		w.pullSecrets()
		w.processNamespace()
	}
	w.annotation()
	if len(w.ops) == 0 {
		return nil
	}
	w.ops = append(w.ops, ']')
	w.ops[0] = '[' // Each operation starts with a comma.
	return bytes.Clone(w.ops)
}

// Apply returns the JSON of a pod or pod template with a patch applied.
func Apply(pod, patch []byte) ([]byte, error) {
	if len(patch) == 0 {
		return pod, nil
	}
	ops, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	options := jsonpatch.NewApplyOptions()
	options.EnsurePathExistsOnAdd = true // A template need not have metadata.
	return ops.ApplyWithOptions(pod, options)
}

// op writes one operation, at pointer followed by last. Those hold only field names and numbers, and need no quoting.
func (w *patcher) op(op, pointer, last string, value jsontext.Value) {
	for _, part := range [...]string{`,{"op":"`, op, `","path":"`, pointer, last, `"`} {
		w.ops = append(w.ops, part...)
	}
	if value != nil {
		w.ops = append(w.ops, `,"value":`...)
		w.ops = append(w.ops, value...)
	}
	w.ops = append(w.ops, '}')
}

func index(i int) string { return "/" + strconv.Itoa(i) }

// entry is something to put into one of the pod's lists.
type entry struct {
	key  string
	json jsontext.Value
}

// existing is an entry that one of the pod's lists has.
type existing struct {
	index int
	// edit is the edit that put it there, or nil if it is the pod's own.
	edit *edit
	json jsontext.Value
	// current is true if it is already what the plan wants.
	current bool
	// private is true if it must not be copied into the record when it is replaced.
	private bool
}

// listChange is the difference between one of the pod's lists and what the plan wants in it.
type listChange struct {
	pointer   string
	list      list
	container string
	length    int
	want      []entry
	// find returns the list's entry with the same key, or nil.
	find func(entry) *existing
	// obsolete are the entries of an earlier injection that are not wanted now, last first.
	obsolete []existing
	// early are the keys of the new entries that go before the index earlyAt. All others go last.
	early   []string
	earlyAt int
}

func (c *listChange) wants(key string) bool {
	return slices.ContainsFunc(c.want, func(e entry) bool { return e.key == key })
}

// rewrite writes the operations for one list, and notes its edits.
func (w *patcher) rewrite(c *listChange) {
	added := make([]entry, 0, 8)
	for _, e := range c.want {
		old := c.find(e)
		if old != nil && old.current && old.edit == nil {
			continue
		}
		made := edit{List: c.list, Container: c.container, Key: e.key, Digest: digest(e.json)}
		if old == nil {
			added = append(added, e)
		} else {
			made.Was, made.Replaced = old.original()
		}
		if old != nil && !old.current {
			w.op("replace", c.pointer, index(old.index), e.json)
		}
		w.edits = append(w.edits, made)
	}
	at := c.earlyAt
	for _, old := range c.obsolete {
		switch {
		case old.edit.Was != nil:
			w.op("replace", c.pointer, index(old.index), old.edit.Was)
		case !old.edit.Replaced:
			w.op("remove", c.pointer, index(old.index), nil)
			if old.index < at {
				at--
			}
		}
	}
	isEarly := func(e entry) bool { return slices.Contains(c.early, e.key) }
	for _, e := range added {
		if isEarly(e) {
			w.op("add", c.pointer, index(at), e.json)
			at++
		}
	}
	w.append(c.pointer, c.length, slices.DeleteFunc(added, isEarly))
}

// original returns what the record is to say of the pod's own entry: the entry, or only that there was one.
func (e *existing) original() (was jsontext.Value, replaced bool) {
	switch {
	case e.private:
		return nil, true
	case e.edit != nil:
		return e.edit.Was, e.edit.Replaced
	}
	return e.json, false
}

// append adds entries to a list of the given length. An empty list may be absent.
func (w *patcher) append(pointer string, length int, entries []entry) {
	if length == 0 && len(entries) > 0 {
		w.op("add", pointer, "", slices.Concat([]byte("["), entries[0].json, []byte("]")))
		entries = entries[1:]
	}
	for _, e := range entries {
		w.op("add", pointer, "/-", e.json)
	}
}

func (w *patcher) annotation() {
	const pointer = "/metadata/annotations"
	const key = "/inlay.dev~1revisions"
	p := w.plan
	previous := p.pod.Metadata.Annotation()
	if len(p.Injections) == 0 && p.SidecarConfig == nil {
		if previous != "" {
			w.op("remove", pointer, key, nil)
		}
		return
	}
	w.text.Reset()
	encodeTo(&w.text, p.record(w.edits))
	record := w.text.Bytes()
	if string(record) == previous {
		return
	}
	w.text.Grow(2 * len(record))
	value, _ := jsontext.AppendQuote(w.text.AvailableBuffer(), record) // Bytes that are not UTF-8 are replaced.
	if p.pod.Metadata.Annotations == nil {
		w.op("add", pointer, "", slices.Concat([]byte(`{"inlay.dev/revisions":`), value, []byte("}")))
	} else {
		w.op("add", pointer, key, value)
	}
}
