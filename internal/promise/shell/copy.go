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
