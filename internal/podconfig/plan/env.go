package plan

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// variable is an entry that the plan puts into a container's env.
type variable struct {
	value corev1.EnvVar
	// json is value, encoded.
	json jsontext.Value
	// source is the key that the value is read from, if it is.
	source Base
	// extends is true if the entry follows an earlier definition of its name, which the kubelet expands into it.
	extends bool
	// extendsPod is true if the value adds to whatever the pod has, which may be nothing.
	extendsPod bool
}

func literal(name, value string, extends bool) variable {
	v := variable{value: corev1.EnvVar{Name: name, Value: value}, extends: extends}
	v.json = encodeAPI(&v.value)
	return v
}

// extensionKey tells an extending entry from the definition before it. No name holds an equals sign.
func extensionKey(name string) string { return name + "=" }

func (p *Plan) planEnv(in Inputs) error {
	for i := range p.targets {
		t := &p.targets[i]
		for _, stack := range dependenciesFirst(p.envStacks(t)) {
			if err := p.planVariable(t, stack, in); err != nil {
				return err
			}
		}
	}
	return nil
}

// envStack is the configs' entries for one variable, highest first. Each but the last extends the next.
type envStack []*extraEnv

func (s envStack) name() string { return s[0].value.Name }

// envStacks returns the variables that the target gets, in the order in which they are written.
func (p *Plan) envStacks(t *target) []envStack {
	var stacks []envStack
	for _, c := range slices.Backward(p.Configs) {
		for _, e := range slices.Backward(c.env) {
			if !t.selectedBy(e.containers) {
				continue
			}
			i := slices.IndexFunc(stacks, func(s envStack) bool { return s.name() == e.value.Name })
			if i < 0 {
				stacks = append(stacks, envStack{e})
				continue
			}
			above := stacks[i][len(stacks[i])-1]
			samePriority := above.config.priority() == c.priority()
			switch {
			case samePriority && !bytes.Equal(above.json, e.json):
				p.refuseConflict(c.Key, e.field(), above.config.Key, "this variable")
			case !samePriority && above.extends:
				stacks[i] = append(stacks[i], e)
			}
		}
	}
	slices.Reverse(stacks)
	return stacks
}

// dependenciesFirst moves each variable ahead of those that refer to it, since $(NAME) only looks back.
func dependenciesFirst(stacks []envStack) []envStack {
	if len(stacks) < 2 {
		return stacks
	}
	var ordered []envStack
	seen := map[string]bool{}
	var visit func(envStack)
	visit = func(s envStack) {
		if seen[s.name()] {
			return
		}
		seen[s.name()] = true
		for _, other := range stacks {
			reference := "$(" + other.name() + ")"
			if slices.ContainsFunc(s, func(e *extraEnv) bool { return strings.Contains(e.value.Value, reference) }) {
				visit(other)
			}
		}
		ordered = append(ordered, s)
	}
	for _, s := range stacks {
		visit(s)
	}
	return ordered
}

func (p *Plan) planVariable(t *target, stack envStack, in Inputs) error {
	top, bottom := stack[0], stack[len(stack)-1]
	source, err := sourceOf(&bottom.value, in)
	if err != nil {
		return err
	}
	p.addSnapshot(source, bottom.config.Key, t)
	detail := p.envDetail(t, stack, source)
	p.Injections = append(p.Injections, Injection{"env", t.name, stack.name(), detail, top.config.Key})
	if !bottom.extends {
		t.env = append(t.env, variable{value: bottom.value, json: bottom.json, source: source})
	}
	if !top.extends {
		return nil
	}

	name, value := stack.name(), top.value.Value
	for _, e := range stack[1:] {
		if e.extends {
			value = expand(value, name, e.value.Value)
		}
	}
	defined := !bottom.extends
	if !defined {
		defined, err = p.defines(t, name, in)
	}
	if err != nil {
		return err
	}
	if !defined {
		p.reportUndefined(t, bottom)
		value = expand(value, name, "")
	}
	extension := literal(name, value, defined)
	extension.extendsPod = bottom.extends
	t.env = append(t.env, extension)
	return nil
}

// envDetail is a variable's part in InjectionHash.
func (p *Plan) envDetail(t *target, stack envStack, source Base) string {
	// The first release wrote the highest entry alone, and a pod that has just that is not restarted by an upgrade.
	written := p.PreviousRecord.find(env, t.name, stack.name())
	if len(stack) > 1 && written != nil && written.Digest == digest(stack[0].json) {
		return string(stack[0].json)
	}
	var detail []byte
	for _, e := range stack {
		detail = append(detail, e.json...)
	}
	return string(detail) + source.fingerprint()
}

// reportUndefined reports an entry that extends a variable which the pod does not set. The image may set it,
// but Kubernetes does not expand an image's variables.
func (p *Plan) reportUndefined(t *target, e *extraEnv) {
	name := e.value.Name
	// Every image has a PATH, and few start without it.
	if name == "PATH" {
		p.Findings.Refuse(e.config.Key, e.field(), fmt.Sprintf(
			"the pod does not set PATH for container %q, and the image's value cannot be read; write it out in full",
			t.name,
		))
		return
	}
	p.Findings.Warn(e.config.Key, e.field(), fmt.Sprintf(
		"the pod does not set %s for container %q, so $(%s) is empty; if the image sets it, write that value here",
		name, t.name, name))
}

// defines reports whether the pod's own spec gives the target a variable, in env or through envFrom.
func (p *Plan) defines(t *target, name string, in Inputs) (bool, error) {
	own := p.existingVariables(t).byKey[name]
	if own != nil && (own.edit == nil || own.edit.Was != nil || own.edit.Replaced) {
		return true, nil
	}
	for _, from := range decode[[]corev1.EnvFromSource](t.spec.EnvFrom) {
		key, hasPrefix := strings.CutPrefix(name, from.Prefix)
		if !hasPrefix {
			continue
		}
		object, err := objectOf(from, in)
		_, found := object.key(key)
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// reference matches what the kubelet acts on in a value: an escaped dollar sign, or $(NAME).
var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// refersTo reports whether the kubelet would expand $(name) in value.
func refersTo(value, name string) bool {
	return slices.Contains(reference.FindAllString(value, -1), "$("+name+")")
}

// expand replaces $(name) in value, and leaves all else for the kubelet.
func expand(value, name, replacement string) string {
	return reference.ReplaceAllStringFunc(value, func(match string) string {
		if match == "$("+name+")" {
			return replacement
		}
		return match
	})
}

func (e *extraEnv) field() string { return "env[" + e.value.Name + "]" }

// sourceOf reads the key that a variable takes its value from. It is zero for any other variable.
func sourceOf(v *corev1.EnvVar, in Inputs) (Base, error) {
	ref, _ := keyRefOf(v)
	if ref.Name == "" {
		return Base{}, nil
	}
	object, err := in.Object(ref.Kind, ref.Name)
	return Base{object, ref.Key}, err
}

// keyRefOf returns the Secret or ConfigMap key that a variable names, if it names one.
func keyRefOf(v *corev1.EnvVar) (ref render.Ref, optional bool) {
	from := ptr.Deref(v.ValueFrom, corev1.EnvVarSource{})
	if key := from.SecretKeyRef; key != nil {
		return render.Ref{Kind: render.Secret, Name: key.Name, Key: key.Key}, ptr.Deref(key.Optional, false)
	}
	if key := from.ConfigMapKeyRef; key != nil {
		return render.Ref{Kind: render.ConfigMap, Name: key.Name, Key: key.Key}, ptr.Deref(key.Optional, false)
	}
	return render.Ref{}, false
}

// entryOf returns a variable as it is written into the pod. Any snapshot must have its revision by now.
func (p *Plan) entryOf(v variable) entry {
	if v.extends {
		return entry{extensionKey(v.value.Name), v.json}
	}
	snapshot := p.snapshotOf(v.source)
	if snapshot == nil {
		return entry{v.value.Name, v.json}
	}
	key := &corev1.SecretKeySelector{Key: ContentKey}
	key.Name = snapshot.Revision
	v.value.ValueFrom = &corev1.EnvVarSource{SecretKeyRef: key}
	return entry{v.value.Name, encodeAPI(&v.value)}
}

// existingEnv is a container's env as the pod has it.
type existingEnv struct {
	length int
	// byKey has the last definition of each name, which is the one that counts, and any extension that Inlay added.
	byKey map[string]*existing
}

func (p *Plan) existingVariables(t *target) existingEnv {
	values := decode[[]jsontext.Value](t.spec.Env)
	byKey := make(map[string]*existing, len(values))
	for i, value := range values {
		key := decode[localName](value).Name
		extension := p.PreviousRecord.find(env, t.name, extensionKey(key))
		if extension != nil && extension.Digest == digest(encodeAPI(new(decode[corev1.EnvVar](value)))) {
			key = extension.Key
		}
		byKey[key] = &existing{index: i, edit: p.PreviousRecord.find(env, t.name, key), json: value}
	}
	return existingEnv{length: len(values), byKey: byKey}
}
