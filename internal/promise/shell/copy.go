package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// copy follows cp, mv, install, rsync and ln: the last operand is written, and the others are read.
func (p *process) copy(s *state, c *call, tool string) {
	var names []string
	into, options := "", ""
	for args := c.argv[1:]; len(args) > 0; args = args[1:] {
		switch arg := args[0].text; {
		case len(args) > 1 && arg == "-t" && tool != "rsync":
			args = args[1:]
			into = args[0].text + "/"
		case strings.HasPrefix(arg, "--target-directory="):
			into = optionValue(arg) + "/"
		case len(args) > 1 && (tool == "install" && slices.Contains([]string{"-m", "-o", "-g"}, arg) || arg == "--exclude"):
			args = args[1:]
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"):
			options += arg
		default:
			names = append(names, arg)
		}
	}
	if tool == "install" && strings.Contains(options, "d") {
		p.tool(s, c, "mkdir")
		return
	}
	if into == "" && len(names) > 1 {
		into, names = names[len(names)-1], names[:len(names)-1]
	}
	for _, name := range names {
		if into == "" {
			p.read(s, c, name)
		} else {
			p.copyOne(s, c, name, into, tool == "ln" && strings.Contains(options, "s"))
		}
	}
}

func (p *process) copyOne(s *state, c *call, name, into string, asLink bool) {
	from, to := p.resolve(s, name), p.resolve(s, into)
	isDir := strings.HasSuffix(into, "/") || strings.HasSuffix(into, ".") ||
		slices.Contains([]string{"/tmp", evidence.OutputDir, evidence.StaticDir, "/kratix/metadata"}, to)
	placed := to
	if isDir {
		placed = path.Join(to, path.Base(name))
	}
	if asLink {
		p.write(s, placed, made{text: from, isLink: true}, evidence.TheStaticFile)
		return
	}
	text := p.read(s, c, name)
	_, at, isFile := p.open(s, from)
	if !isFile {
		at = c.at
	}
	p.write(s, placed, made{text: text, at: at}, evidence.TheStaticFile)
	if !isFile && p.bringsStaticFile(s, from, to) {
		p.achieve(s, evidence.TheStaticFile)
	}
	p.writeThroughGlob(to)
	// The contents of a directory in an image that was not seen may hold a static directory of their own.
	if base := path.Base(name); p.OpenFiles && to == evidence.OutputDir && (base == "*" || base == "." || strings.HasSuffix(name, "/")) {
		p.trace.BlindSpot = true
	}
}

// bringsStaticFile reports whether copying a directory or glob may put the old file in place.
func (p *process) bringsStaticFile(s *state, from, to string) bool {
	rest, ok := strings.CutPrefix(evidence.StaticFile, to+"/")
	if !ok {
		return false
	}
	candidates := []string{path.Join(from, rest)}
	if first, _, _ := strings.Cut(rest, "/"); isGlobFor(path.Base(from), first) {
		candidates = append(candidates, path.Join(path.Dir(from), rest))
	}
	if slices.ContainsFunc(candidates, func(name string) bool { _, _, ok := p.open(s, p.resolve(s, name)); return ok }) {
		return true
	}
	// What cannot be listed gets the benefit of the doubt, if it is plainly meant for that directory.
	unlisted := p.OpenFiles || !evidence.Known(from) || strings.HasPrefix(from, "/tmp/")
	return unlisted && path.Ext(strings.TrimSuffix(from, "*.yaml")) == "" && (to == evidence.StaticDir || path.Base(from) == "static")
}

// archive follows tar and unzip.
func (p *process) archive(s *state, c *call, tool string) {
	args := texts(c.argv[1:])
	if len(args) == 0 {
		return
	}
	extracts := tool == "unzip" || slices.Contains(args, "--extract") ||
		slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "x") && strings.Trim(arg, "-xvzjJfpam") == "" })
	dir := s.dir
	for i, arg := range args {
		switch {
		case i > 0 && (args[i-1] == "-C" || args[i-1] == "-d" || args[i-1] == "--directory"), strings.HasPrefix(arg, "--directory="):
			dir = p.resolve(s, optionValue(arg))
		case extracts, i == 0, strings.HasPrefix(arg, "-"), i > 0 && strings.HasSuffix(args[i-1], "f") && !strings.Contains(args[i-1], "."):
		case path.IsAbs(arg):
			p.read(s, c, arg)
		default:
			p.read(s, c, path.Join(dir, arg))
		}
	}
	switch {
	case extracts && dir == evidence.StaticDir:
		p.achieve(s, evidence.TheStaticFile)
	case extracts && dir == evidence.OutputDir:
		p.achieve(s, evidence.SomeOutput)
		p.trace.BlindSpot = true
	}
	c.out.print(evidence.Unknown)
}

// find follows a search. One that starts above the old directory counts only if it asks for the file by name.
func (p *process) find(s *state, c *call) {
	args := operands(c.argv[1:])
	end := slices.IndexFunc(args, func(w word) bool { return strings.HasPrefix(w.text, "-") || w.text == "(" || w.text == "!" })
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
		resolved := p.resolve(s, root.text)
		wanted := isGlobFor(glob, path.Base(evidence.StaticFile)) || isGlobFor(glob, evidence.StaticFile)
		switch {
		case resolved == evidence.StaticDir && wanted && has("-delete") < 0:
			p.read(s, c, root.text)
			found = append(found, evidence.StaticDir+"/*")
		case slices.Contains([]string{"/", "/kratix", evidence.OutputDir}, resolved) && wanted && interest(glob) > 1 && has("-maxdepth") < 0:
			found = append(found, evidence.OutputDir+"/*/dependencies.yaml")
		default:
			found = append(found, slices.DeleteFunc(p.list(resolved), func(name string) bool { return !isGlobFor(glob, path.Base(name)) })...)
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
		p.aside(s, c.with(p.substitute(command, "{}", name)))
	}
}

func (p *process) xargs(s *state, c *call) {
	placeholder := ""
	for i, arg := range c.argv {
		if rest, ok := strings.CutPrefix(arg.text, "-I"); ok && placeholder == "" {
			if placeholder = rest; rest == "" && i+1 < len(c.argv) {
				placeholder = c.argv[i+1].text
			}
		}
	}
	command := operands(c.argv[1:], "-I", "-n", "-P", "-d", "-L")
	if len(command) == 0 {
		p.pass(s, c, nil, true)
		return
	}
	p.charge(len(c.stdin))
	for name := range strings.FieldsSeq(c.stdin) {
		inner := c.with(append(slices.Clip(command), word{text: name, guess: true}))
		if placeholder != "" {
			inner.argv = p.substitute(command, placeholder, name)
		}
		inner.stdin = evidence.Unknown
		p.aside(s, inner)
	}
}

func (p *process) substitute(command []word, placeholder, name string) []word {
	command = slices.Clone(command)
	for i, w := range command {
		p.charge(len(w.text) + strings.Count(w.text, placeholder)*len(name))
		command[i].text = strings.ReplaceAll(w.text, placeholder, name)
	}
	return command
}

// aside follows a command that a tool runs, whose success decides nothing.
func (p *process) aside(s *state, c *call) {
	if end := p.settle(p.execute(s, c)); end != nil {
		*s = *end
	}
}
