package plan

import (
	"bytes"
	"slices"
)

// planEnv keeps the order in which variables are written, because one may refer to those before it.
func (p *Plan) planEnv() {
	for i := range p.targets {
		t := &p.targets[i]
		for _, c := range slices.Backward(p.Configs) {
			for _, e := range slices.Backward(c.env) {
				if !t.chosen(e.containers) {
					continue
				}
				j := slices.IndexFunc(t.env, func(w *extraEnv) bool { return w.value.Name == e.value.Name })
				if j < 0 {
					t.env = append(t.env, e)
				} else if w := t.env[j]; w.config.priority() == c.priority() && !bytes.Equal(w.json, e.json) {
					p.disagree(c.ID, "env["+e.value.Name+"]", w.config.ID, "this variable")
				}
			}
		}
		slices.Reverse(t.env)
		for _, e := range t.env {
			p.Gifts = append(p.Gifts, Gift{"env", t.Name, e.value.Name, string(e.json)})
		}
	}
}
