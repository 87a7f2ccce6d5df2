package plan

import (
	"bytes"
	"slices"
	"strconv"
	"sync"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// entry is something to put into one of the pod's lists.
type entry struct {
	key  string
	json jsontext.Value
}

// patcher writes the operations that take a pod from what it has to what the plan wants.
type patcher struct {
	*Plan
	ops   []byte
	edits []edit
	// text is where the record is encoded.
	text bytes.Buffer
}

// patchers keep their buffers from pod to pod.
var patchers = sync.Pool{New: func() any { return new(patcher) }}

// Patch returns the JSON patch that gives the pod what is planned, or nil if it has that already.
// It is called once, on a plan that is not refused and whose files have their revisions.
func (p *Plan) Patch() []byte {
	w := patchers.Get().(*patcher)
	defer patchers.Put(w)
	w.Plan, w.ops, w.edits = p, w.ops[:0], w.edits[:0]
	if p.targets != nil {
		p.layOut()
		w.volumes()
		for i := range p.targets {
			w.mounts(&p.targets[i])
			w.env(&p.targets[i])
		}
		// These come last, because they move the containers that the operations above name by index.
		w.initContainers()
		w.pullSecrets()
	}
	w.annotation()
	if len(w.ops) == 0 {
		return nil
	}
	w.ops = append(w.ops, ']')
	w.ops[0] = '['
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

// op writes one operation. Its pointer holds only field names and numbers, and so needs no quoting.
func (w *patcher) op(op, pointer, last string, value jsontext.Value) {
	for _, part := range [...]string{`,{"op":"`, op, `","path":"`, pointer, last, `"`} {
		w.ops = append(w.ops, part...)
	}
	if value != nil {
		w.ops = append(append(w.ops, `,"value":`...), value...)
	}
	w.ops = append(w.ops, '}')
}

func index(i int) string { return "/" + strconv.Itoa(i) }

// existing is an entry that one of the pod's lists has.
type existing struct {
	index int
	// by is the edit that put it there, or nil if it is the pod's own.
	edit *edit
	// json is the entry, which is kept in the record if it is replaced.
	json jsontext.Value
	// wanted says that it is already what the plan wants.
	wanted bool
}

// rewrite puts want into a list of the given length. find returns the entry with the same key, and
// obsolete lists, last first, those that an earlier injection put there and that are not wanted now.
func (w *patcher) rewrite(pointer string, length int, in edit, want []entry, find func(entry) *existing, obsolete []existing) {
	fresh := make([]entry, 0, 8)
	for _, e := range want {
		in.Key, in.Digest, in.Was = e.key, digest(e.json), nil
		switch h := find(e); {
		case h == nil:
			fresh = append(fresh, e)
		case h.wanted && h.edit == nil:
			continue
		default:
			if in.Was = h.json; h.edit != nil {
				in.Was = h.edit.Was
			}
			if !h.wanted {
				w.op("replace", pointer, index(h.index), e.json)
			}
		}
		w.edits = append(w.edits, in)
	}
	for _, h := range obsolete {
		if h.edit.Was != nil {
			w.op("replace", pointer, index(h.index), h.edit.Was)
		} else {
			w.op("remove", pointer, index(h.index), nil)
		}
	}
	w.append(pointer, length, fresh)
}

func (w *patcher) append(pointer string, length int, entries []entry) {
	if length == 0 && len(entries) > 0 {
		w.op("add", pointer, "", slices.Concat([]byte("["), entries[0].json, []byte("]")))
		entries = entries[1:]
	}
	for _, e := range entries {
		w.op("add", pointer, "/-", e.json)
	}
}

func wants(want []entry, key string) bool {
	return slices.ContainsFunc(want, func(e entry) bool { return e.key == key })
}

func (w *patcher) volumes() {
	have := w.pod.Spec.Volumes
	want := make([]entry, 0, len(w.Plan.volumes)-w.ownVolumes)
	for i := w.ownVolumes; i < len(w.Plan.volumes); i++ {
		want = append(want, entry{w.Plan.volumes[i].Name, encode(&w.Plan.volumes[i])})
	}
	var obsolete []existing
	for i := range slices.Backward(have) {
		if by := w.PreviousRecord.added(volumes, have[i].Name); by != nil && !wants(want, by.Key) {
			obsolete = append(obsolete, existing{index: i, edit: by})
		}
	}
	w.rewrite("/spec/volumes", len(have), edit{List: volumes}, want, func(e entry) *existing {
		by := w.PreviousRecord.added(volumes, e.key)
		if by == nil {
			return nil
		}
		i := slices.IndexFunc(have, func(v volume) bool { return v.Name == e.key })
		if i < 0 {
			return nil
		}
		return &existing{index: i, edit: by, wanted: by.Digest == digest(e.json)}
	}, obsolete)
}

func (t *target) pointer(field list) string {
	if t.init {
		return "/spec/initContainers/" + strconv.Itoa(t.index) + "/" + string(field)
	}
	return "/spec/containers/" + strconv.Itoa(t.index) + "/" + string(field)
}

func (w *patcher) mounts(t *target) {
	if len(t.added) == 0 && w.PreviousRecord == nil {
		return
	}
	want := make([]entry, len(t.added))
	for i := range t.added {
		want[i] = entry{t.added[i].path(), encode(&t.added[i])}
	}
	var obsolete []existing
	for i := range slices.Backward(t.Mounts) {
		if by := w.PreviousRecord.addedMount(t.Name, &t.Mounts[i]); by != nil && !wants(want, by.Key) {
			obsolete = append(obsolete, existing{index: i, edit: by})
		}
	}
	w.rewrite(t.pointer(volumeMounts), len(t.Mounts), edit{List: volumeMounts, Container: t.Name}, want, func(e entry) *existing {
		i := indexOfMount(t.Mounts, e.key)
		if i < 0 {
			return nil
		}
		h := &existing{index: i, edit: w.PreviousRecord.addedMount(t.Name, &t.Mounts[i]), json: encode(&t.Mounts[i])}
		h.wanted = bytes.Equal(h.json, e.json)
		return h
	}, obsolete)
}

func (w *patcher) env(t *target) {
	if len(t.env) == 0 && w.PreviousRecord == nil {
		return
	}
	want := make([]entry, len(t.env))
	for i, e := range t.env {
		want[i] = entry{e.value.Name, e.json}
	}
	// Of two variables with one name, the later counts.
	have := decode[[]jsontext.Value](t.Env)
	byName := make(map[string]*existing, len(have))
	var obsolete []existing
	for i, value := range slices.Backward(have) {
		name := decode[localName](value).Name
		if byName[name] != nil {
			continue
		}
		h := &existing{index: i, edit: w.PreviousRecord.find(env, t.Name, name), json: value}
		byName[name] = h
		if h.edit != nil && !wants(want, name) {
			obsolete = append(obsolete, *h)
		}
	}
	w.rewrite(t.pointer(env), len(have), edit{List: env, Container: t.Name}, want, func(e entry) *existing {
		h := byName[e.key]
		if h != nil {
			h.wanted = equality.Semantic.DeepEqual(decode[corev1.EnvVar](h.json), decode[corev1.EnvVar](e.json))
		}
		return h
	}, obsolete)
}

func (w *patcher) initContainers() {
	const pointer = "/spec/initContainers"
	have := w.pod.Spec.InitContainers
	for _, e := range slices.Concat(w.first, w.last) {
		w.edits = append(w.edits, edit{List: initContainers, Key: e.key, Digest: digest(e.json)})
	}

	// One of ours stays where it is, unless another webhook has put a reader of the copies before it.
	firstReader := len(have)
	if i := slices.IndexFunc(w.targets, func(t target) bool { return t.init && t.copied }); i >= 0 {
		firstReader = w.targets[i].index
	}
	first, last, length := w.first, w.last, len(have)
	for i, c := range slices.Backward(have) {
		by := w.PreviousRecord.added(initContainers, c.Name)
		if by == nil {
			continue
		}
		is := func(e entry) bool { return e.key == by.Key && digest(e.json) == by.Digest }
		switch {
		case i < firstReader && slices.ContainsFunc(first, is):
			first = slices.DeleteFunc(first, is)
		case slices.ContainsFunc(last, is):
			last = nil
		default:
			w.op("remove", pointer, index(i), nil)
			length--
		}
	}

	if length == 0 {
		w.append(pointer, 0, slices.Concat(first, last))
		return
	}
	for i, e := range first {
		w.op("add", pointer, index(i), e.json)
	}
	w.append(pointer, length, last)
}

func (w *patcher) pullSecrets() {
	if len(w.first)+len(w.last) == 0 {
		return
	}
	have := w.pod.Spec.ImagePullSecrets
	var missing []entry
	for _, name := range w.options.PullSecrets {
		if !slices.Contains(have, localName{name}) {
			missing = append(missing, entry{name, encode(&localName{name})})
		}
	}
	w.append("/spec/imagePullSecrets", len(have), missing)
}

func (w *patcher) annotation() {
	const pointer = "/metadata/annotations"
	const key = "/inlay.dev~1revisions"
	had := w.pod.Metadata.Annotation()
	if len(w.Injections) == 0 && w.SidecarConfig == nil {
		if had != "" {
			w.op("remove", pointer, key, nil)
		}
		return
	}
	w.text.Reset()
	encodeTo(&w.text, w.record(w.edits))
	record := w.text.Bytes()
	if string(record) == had {
		return
	}
	w.text.Grow(2 * len(record))
	value, _ := jsontext.AppendQuote(w.text.AvailableBuffer(), record) // Bytes that are not UTF-8 are replaced.
	if w.pod.Metadata.Annotations == nil {
		w.op("add", pointer, "", slices.Concat([]byte(`{"inlay.dev/revisions":`), value, []byte("}")))
	} else {
		w.op("add", pointer, key, value)
	}
}
