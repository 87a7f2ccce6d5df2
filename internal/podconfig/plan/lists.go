package plan

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// Each method here patches one of the pod's lists.

func (w *patcher) volumes() {
	have, added := w.plan.pod.Spec.Volumes, w.plan.volumes[w.plan.ownVolumes:]
	c := listChange{pointer: "/spec/volumes", list: volumes, length: len(have), want: make([]entry, len(added))}
	for i := range added {
		c.want[i] = entry{added[i].Name, encode(&added[i])}
	}
	for i := range slices.Backward(have) {
		made := w.previous.added(volumes, have[i].Name)
		if made != nil && !c.wants(made.Key) {
			c.obsolete = append(c.obsolete, existing{index: i, edit: made})
		}
	}
	c.find = func(e entry) *existing {
		made := w.previous.added(volumes, e.key)
		i := slices.IndexFunc(have, func(v volume) bool { return v.Name == e.key })
		if made == nil || i < 0 {
			return nil
		}
		return &existing{index: i, edit: made, current: made.Digest == digest(e.json)}
	}
	w.rewrite(&c)
}

func (t *target) pointer(field list) string {
	if t.init {
		return "/spec/initContainers/" + strconv.Itoa(t.index) + "/" + string(field)
	}
	return "/spec/containers/" + strconv.Itoa(t.index) + "/" + string(field)
}

func (w *patcher) mounts(t *target) {
	if len(t.added) == 0 && w.previous == nil {
		return
	}
	have := t.spec.Mounts
	c := listChange{pointer: t.pointer(volumeMounts), list: volumeMounts, container: t.name, length: len(have)}
	for i := range t.added {
		c.want = append(c.want, entry{t.added[i].path(), encode(&t.added[i])})
	}
	for i := range slices.Backward(have) {
		made := w.previous.addedMount(t.name, &have[i])
		if made != nil && !c.wants(made.Key) {
			c.obsolete = append(c.obsolete, existing{index: i, edit: made})
		}
	}
	c.find = func(e entry) *existing {
		i := indexOfMount(have, e.key)
		if i < 0 {
			return nil
		}
		old := &existing{index: i, edit: w.previous.addedOrCopiedMount(t.name, &have[i]), json: encode(&have[i])}
		old.current = bytes.Equal(old.json, e.json)
		return old
	}
	w.rewrite(&c)
}

func (w *patcher) env(t *target) {
	if len(t.env) == 0 && w.previous == nil {
		return
	}
	have := w.plan.existingVariables(t)
	c := listChange{pointer: t.pointer(env), list: env, container: t.name, length: have.length}
	for _, v := range t.env {
		c.want = append(c.want, w.plan.entryOf(v))
	}
	for key, old := range have.byKey {
		if old.edit != nil && !c.wants(key) {
			c.obsolete = append(c.obsolete, *old)
		}
	}
	slices.SortFunc(c.obsolete, func(a, b existing) int { return cmp.Compare(b.index, a.index) })
	c.early, c.earlyAt = namedByReplaced(t.env, have)
	c.find = func(e entry) *existing {
		extended := w.extendedFurther(t, have, e)
		if extended != nil {
			return extended
		}
		old := have.byKey[e.key]
		if old == nil {
			return nil
		}
		old.current = equality.Semantic.DeepEqual(decode[corev1.EnvVar](old.json), decode[corev1.EnvVar](e.json))
		// A literal may be the very password that the config is there to take out of the pod.
		own, _ := old.original()
		old.private = decode[corev1.EnvVar](own).Value != ""
		return old
	}
	w.rewrite(&c)
}

// namedByReplaced returns the new variables that replaced ones refer to, and the index before which they must go,
// since $(NAME) only looks back.
func namedByReplaced(variables []variable, have existingEnv) (names []string, at int) {
	at = have.length
	for i, v := range variables {
		old := have.byKey[v.value.Name]
		if old == nil || v.extends {
			continue
		}
		// Whatever a variable refers to, directly or not, comes before it in variables.
		values := v.value.Value
		for _, other := range slices.Backward(variables[:i]) {
			name := other.value.Name
			if have.byKey[name] == nil && refersTo(values, name) {
				names, at = append(names, name), min(at, old.index)
				values += " " + other.value.Value
			}
		}
	}
	return names, at
}

// extendedFurther returns the entry with which Inlay extended a variable, even if another webhook has added to it since.
// It returns nil for any other.
func (w *patcher) extendedFurther(t *target, have existingEnv, e entry) *existing {
	made := w.previous.find(env, t.name, e.key)
	if made == nil || made.Digest != digest(e.json) {
		return nil
	}
	for _, v := range t.env {
		last := have.byKey[v.value.Name]
		if !v.extendsPod || last == nil || !bytes.Equal(v.json, e.json) {
			continue
		}
		if strings.Contains(decode[corev1.EnvVar](last.json).Value, v.value.Value) {
			return &existing{index: last.index, edit: made, current: true}
		}
	}
	return nil
}

func (w *patcher) args(t *target) {
	if t.args == nil {
		return
	}
	have, want := commandLineOf(t.spec), t.args.line
	if !slices.Equal(have.command(), want.command()) {
		w.op("add", t.pointer(command), "", encode(new(want.command())))
	}
	if !slices.Equal(have.args(), want.args()) {
		w.op("add", t.pointer(args), "", encode(new(want.args())))
	}
	w.edits = append(w.edits, edit{List: args, Container: t.name, Digest: t.args.digest()})
}

const initContainersPointer = "/spec/initContainers"

func (w *patcher) initContainers() {
	for _, c := range w.plan.initContainers {
		w.edits = append(w.edits, edit{List: initContainers, Key: c.entry.key, Digest: digest(c.entry.json)})
	}
	isOwn, missing := w.removeStaleInitContainers()
	inFront := 0
	for _, c := range missing {
		at := inFront
		if c.position.front {
			inFront++
		} else {
			at = indexOfOwn(isOwn, c.position.latest)
		}
		if at == len(isOwn) {
			w.append(initContainersPointer, len(isOwn), []entry{c.entry})
		} else {
			w.op("add", initContainersPointer, index(at), c.entry.json)
		}
		isOwn = slices.Insert(isOwn, at, false)
	}
}

// removeStaleInitContainers removes the added init containers that have changed, or that another webhook's
// have displaced. It returns which of those that remain are the pod's own, and the containers still to add.
func (w *patcher) removeStaleInitContainers() (isOwn []bool, missing []initContainer) {
	missing = slices.Clone(w.plan.initContainers)
	ownBefore := 0
	for _, have := range w.plan.pod.Spec.InitContainers {
		made := w.previous.added(initContainers, have.Name)
		if made == nil {
			isOwn = append(isOwn, true)
			ownBefore++
			continue
		}
		i := slices.IndexFunc(missing, func(c initContainer) bool {
			inPlace := c.position.earliest <= ownBefore && ownBefore <= c.position.latest
			return inPlace && c.entry.key == made.Key && digest(c.entry.json) == made.Digest
		})
		if i < 0 {
			w.op("remove", initContainersPointer, index(len(isOwn)), nil)
			continue
		}
		isOwn = append(isOwn, false)
		missing = slices.Delete(missing, i, i+1)
	}
	return isOwn, missing
}

// indexOfOwn returns the index of the pod's own init container number n, or the end of the list.
func indexOfOwn(isOwn []bool, n int) int {
	for i, own := range isOwn {
		if own && n == 0 {
			return i
		}
		if own {
			n--
		}
	}
	return len(isOwn)
}

func (w *patcher) pullSecrets() {
	if len(w.plan.initContainers) == 0 {
		return
	}
	have := w.plan.pod.Spec.ImagePullSecrets
	var missing []entry
	for _, name := range w.plan.options.PullSecrets {
		if !slices.Contains(have, localName{name}) {
			missing = append(missing, entry{name, encode(&localName{name})})
		}
	}
	w.append("/spec/imagePullSecrets", len(have), missing)
}

// processNamespace lets the reload sidecar see the processes that it signals. With hostPID it sees them already.
func (w *patcher) processNamespace() {
	spec := &w.plan.pod.Spec
	if w.plan.sharesProcesses && !spec.ShareProcesses && !spec.HostPID {
		w.op("add", "/spec/shareProcessNamespace", "", jsontext.Value("true"))
	}
}
