package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// find follows a search. One that starts above the old directory counts only if it asks for the file by name.
func (t *tracer) find(s *state, c *call) {
	args := operands(c.argv[1:])
	end := slices.IndexFunc(args, func(w word) bool {
		return strings.HasPrefix(w.text, "-") || w.text == "(" || w.text == "!"
	})
	if end < 0 {
		end = len(args)
	}
	roots, tests := args[:end], args[end:]
	has := func(names ...string) int {
		return slices.IndexFunc(tests, func(w word) bool { return slices.Contains(names, w.text) })
	}
	glob := "*"
	if i := has("-name", "-iname", "-path"); i >= 0 && i+1 < len(tests) && has("!", "-not", "-prune") < 0 {
		glob = tests[i+1].text
	}
	var found []string
	for _, root := range roots {
		resolved := t.resolve(s, root.text)
		wanted := isGlobFor(glob, path.Base(evidence.StaticFile)) || isGlobFor(glob, evidence.StaticFile)
		switch {
		case resolved == evidence.StaticDir && wanted && has("-delete") < 0:
			t.read(s, c, root.text)
			found = append(found, evidence.StaticDir+"/*")
		case slices.Contains([]string{"/", "/kratix", evidence.OutputDir}, resolved) && wanted && relevance(glob) > 1 &&
			has("-maxdepth") < 0:
			found = append(found, evidence.OutputDir+"/*/dependencies.yaml")
		default:
			differs := func(name string) bool { return !isGlobFor(glob, path.Base(name)) }
			found = append(found, slices.DeleteFunc(t.list(resolved), differs)...)
		}
	}
	found = append(found, evidence.Unknown)
	exec := has("-exec", "-execdir")
	for _, name := range found {
		if exec < 0 {
			c.out.print(name + "\n")
			continue
		}
		command := tests[exec+1:]
		if end := slices.IndexFunc(command, func(w word) bool { return w.text == ";" || w.text == "+" }); end >= 0 {
			command = command[:end]
		}
		t.runSubcommand(s, c.with(t.substitute(command, "{}", name)))
	}
}

func (t *tracer) xargs(s *state, c *call) {
	placeholder := ""
	for i, arg := range c.argv {
		if rest, ok := strings.CutPrefix(arg.text, "-I"); ok && placeholder == "" {
			placeholder = rest
			if rest == "" && i+1 < len(c.argv) {
				placeholder = c.argv[i+1].text
			}
		}
	}
	command := operands(c.argv[1:], "-I", "-n", "-P", "-d", "-L")
	if len(command) == 0 {
		t.passThrough(s, c, nil, true)
		return
	}
	t.charge(len(c.stdin))
	for name := range strings.FieldsSeq(c.stdin) {
		inner := c.with(append(slices.Clip(command), word{text: name, approximate: true}))
		if placeholder != "" {
			inner.argv = t.substitute(command, placeholder, name)
		}
		inner.stdin = evidence.Unknown
		t.runSubcommand(s, inner)
	}
}

func (t *tracer) substitute(command []word, placeholder, name string) []word {
	command = slices.Clone(command)
	for i, w := range command {
		t.charge(len(w.text) + strings.Count(w.text, placeholder)*len(name))
		command[i].text = strings.ReplaceAll(w.text, placeholder, name)
	}
	return command
}

// isGlobFor reports whether a pattern of find's matches name.
func isGlobFor(glob, name string) bool {
	// find's wildcards match slashes too.
	ok, _ := path.Match(strings.ReplaceAll(glob, "/", "|"), strings.ReplaceAll(name, "/", "|"))
	return ok
}
