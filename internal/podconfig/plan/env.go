package plan

import (
	"bytes"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

func (p *Plan) planEnv(in Inputs) error {
	for i := range p.targets {
		t := &p.targets[i]
		t.env = dependenciesFirst(p.winningEnv(t))
		for _, e := range t.env {
			detail := string(e.json)
			if ref, _ := keyRefOf(&e.value); ref.Name != "" {
				object, err := in.Object(ref.Kind, ref.Name)
				if err != nil {
					return err
				}
				detail += Base{object, ref.Key}.fingerprint()
			}
			p.Injections = append(p.Injections, Injection{"env", t.Name, e.value.Name, detail, e.config.Key})
		}
	}
	return nil
}

// winningEnv returns the variables that the target gets, in the order in which they are written.
func (p *Plan) winningEnv(t *target) []*extraEnv {
	var winners []*extraEnv
	for _, c := range slices.Backward(p.Configs) {
		for _, e := range slices.Backward(c.env) {
			if !t.selectedBy(e.containers) {
				continue
			}
			i := slices.IndexFunc(winners, func(w *extraEnv) bool { return w.value.Name == e.value.Name })
			if i < 0 {
				winners = append(winners, e)
			} else if w := winners[i]; w.config.priority() == c.priority() && !bytes.Equal(w.json, e.json) {
				p.refuseConflict(c.Key, e.field(), w.config.Key, "this variable")
			}
		}
	}
	slices.Reverse(winners)
	return winners
}

// dependenciesFirst moves each variable ahead of those that refer to it, since $(NAME) only looks back.
func dependenciesFirst(env []*extraEnv) (ordered []*extraEnv) {
	if len(env) < 2 {
		return env
	}
	seen := map[*extraEnv]bool{}
	var visit func(*extraEnv)
	visit = func(e *extraEnv) {
		if seen[e] {
			return
		}
		seen[e] = true
		for _, other := range env {
			if strings.Contains(e.value.Value, "$("+other.value.Name+")") {
				visit(other)
			}
		}
		ordered = append(ordered, e)
	}
	for _, e := range env {
		visit(e)
	}
	return ordered
}

func (e *extraEnv) field() string { return "env[" + e.value.Name + "]" }

// keyRefOf returns the key that a variable takes its value from, if it does.
func keyRefOf(variable *corev1.EnvVar) (ref render.Ref, optional bool) {
	switch from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{}); {
	case from.SecretKeyRef != nil:
		return render.Ref{Kind: render.Secret, Name: from.SecretKeyRef.Name, Key: from.SecretKeyRef.Key}, ptr.Deref(from.SecretKeyRef.Optional, false)
	case from.ConfigMapKeyRef != nil:
		return render.Ref{Kind: render.ConfigMap, Name: from.ConfigMapKeyRef.Name, Key: from.ConfigMapKeyRef.Key}, ptr.Deref(from.ConfigMapKeyRef.Optional, false)
	}
	return render.Ref{}, false
}
