package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// argsEdit is one entry of a config's args, as the steps that it takes, in order.
type argsEdit struct {
	config     *Config
	field      string
	containers []string
	steps      []argStep
}

type argVerb string

const (
	removeArg argVerb = "remove"
	setArg    argVerb = "set"
	appendArg argVerb = "append"
)

// argStep is one change to a command line. Its words are a pattern to remove, a flag and the value
// to set, or a flag to append with the values that follow it.
type argStep struct {
	verb  argVerb
	words []string
}

func (s argStep) flag() string   { return flagName(s.words[0]) }
func (s argStep) String() string { return fmt.Sprintf("%s%q", s.verb, s.words) }

func (c *Config) compileArgs(index int, spec v1alpha1.Args) *argsEdit {
	e := &argsEdit{config: c, field: fmt.Sprintf("args[%d]", index), containers: spec.Containers}
	for _, pattern := range spec.Remove {
		e.steps = append(e.steps, argStep{removeArg, []string{pattern}})
	}
	for _, flag := range slices.Sorted(maps.Keys(spec.Set)) {
		field := e.field + ".set." + flag
		if !isFlag(flag) || strings.ContainsAny(flag, "= ") {
			c.Findings.Refuse(c.Key, field,
				"is not a flag's name; write it with its dashes and no value, as in --log.level")
		}
		value, ok := flagValue(spec.Set[flag].Raw)
		if !ok {
			c.Findings.Refuse(c.Key, field,
				"is not text, a whole number or a boolean; quote it, or use append or remove")
		}
		e.steps = append(e.steps, argStep{setArg, []string{flag, value}})
	}
	for i, word := range spec.Append {
		if i == 0 || isFlag(word) {
			e.steps = append(e.steps, argStep{verb: appendArg})
		}
		last := &e.steps[len(e.steps)-1]
		last.words = append(last.words, word)
	}
	return e
}

// flagValue returns a JSON scalar as text. It takes no fraction, because YAML has by now made 2.1 of 2.10.
func flagValue(raw jsontext.Value) (string, bool) {
	switch raw.Kind() {
	case '"':
		return decode[string](raw), true
	case 't', 'f':
		return string(raw), true
	case '0':
		return string(raw), !strings.ContainsAny(string(raw), ".eE")
	}
	return "", false
}

// editedLine is a container's command line after the plan's steps.
type editedLine struct {
	line commandLine
	// steps is a digest of those steps.
	steps string
}

// digest identifies the line together with the steps that led to it.
func (e *editedLine) digest() string {
	return digest(fmt.Appendf(nil, "%s%q", e.steps, e.line.words))
}

func (p *Plan) planArgs() {
	var edits []*argsEdit
	for _, c := range p.Configs {
		for _, e := range c.args {
			if len(e.containers) == 0 && len(p.pod.Spec.Containers) > 1 {
				p.Findings.Refuse(c.Key, e.field+".containers", fmt.Sprintf(
					"the pod has several containers; name the one to change, such as [%s]",
					p.pod.Spec.Containers[0].Name,
				))
				continue
			}
			edits = append(edits, e)
		}
	}
	if len(edits) == 0 {
		return
	}
	for i := range p.targets {
		t := &p.targets[i]
		own := slices.DeleteFunc(slices.Clone(edits), func(e *argsEdit) bool { return !t.selectedBy(e.containers) })
		if len(own) > 0 {
			p.editCommandLine(t, own)
		}
	}
}

// editCommandLine applies edits, lowest priority first. An argument may hold a password, so the record does not
// keep the line as it was. Instead it tells when the steps have been taken already.
func (p *Plan) editCommandLine(t *target, edits []*argsEdit) {
	t.args = &editedLine{line: commandLineOf(t.spec), steps: p.listArgs(t, edits)}
	recorded := p.PreviousRecord.find(args, t.name, "")
	if recorded != nil && recorded.Digest == t.args.digest() {
		return
	}
	for _, e := range edits {
		for _, step := range e.steps {
			p.applyStep(t, e, step, recorded != nil)
		}
	}
}

// listArgs adds an injection for each flag that the edits name, refuses conflicts, and returns a digest of all steps.
func (p *Plan) listArgs(t *target, edits []*argsEdit) string {
	type change struct {
		config *Config
		step   argStep
	}
	var all []byte
	first, latest := len(p.Injections), map[string]change{}
	for _, e := range edits {
		for _, step := range e.steps {
			all = append(all, step.String()...)
			flag := step.flag()
			earlier, seen := latest[flag]
			latest[flag] = change{e.config, step}
			if !seen {
				p.Injections = append(p.Injections, Injection{"argument", t.name, flag, step.String(), e.config.Key})
				continue
			}
			isRival := earlier.config != e.config && earlier.config.priority() == e.config.priority()
			if isRival && conflict(earlier.step, step) {
				p.refuseConflict(e.config.Key, e.field, earlier.config.Key, flag)
			}
			i := first + slices.IndexFunc(p.Injections[first:], func(g Injection) bool { return g.Name == flag })
			p.Injections[i].Detail += step.String()
			p.Injections[i].Config = e.config.Key
		}
	}
	return digest(all)
}

// conflict reports whether the result of two steps on one flag depends on their order.
func conflict(a, b argStep) bool {
	return a.verb != b.verb || a.verb == setArg && !slices.Equal(a.words, b.words)
}

// applyStep takes one step. edited is true if an earlier injection may have taken it already.
func (p *Plan) applyStep(t *target, e *argsEdit, step argStep, edited bool) {
	line, field := &t.args.line, e.field+"."+string(step.verb)
	refuse := func(format string, args ...any) { p.Findings.Refuse(e.config.Key, field, fmt.Sprintf(format, args...)) }
	words := step.words
	switch step.verb {
	case removeArg:
		hadWords := len(line.words) > 0
		found, unsure := line.remove(words[0])
		switch {
		case edited: // Only the pod's own line shows whether the step is sound.
		case unsure:
			refuse("in container %q, the word after %[2]s may be its value; "+
				"write %[2]s=VALUE to remove both, or %[2]s= to remove the flag alone", t.name, words[0])
		case hadWords && len(line.words) == 0:
			refuse("container %q would have no arguments left, so its image's own would come back; keep one", t.name)
		case !found:
			p.Findings.Warn(e.config.Key, field, fmt.Sprintf("container %q has no argument %s", t.name, words[0]))
		}
		return
	case setArg:
		if line.set(words[0], words[1]) {
			return
		}
		words = flagWords(words[0], words[1])
	}
	switch {
	case len(line.words) == 0:
		refuse("container %q has no command or args, so adding %s would replace its image's own arguments; "+
			"have its chart list them", t.name, step.flag())
	case line.ignoresArguments():
		refuse("container %q runs a shell script that would ignore %s; use a variable or a file that the program reads",
			t.name, step.flag())
	default:
		line.add(words)
	}
}
