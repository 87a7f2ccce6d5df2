package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// copy follows cp, mv, install, rsync and ln: the last operand is written, and the others are read.
func (t *tracer) copy(s *state, c *call, tool string) {
	var names []string
	into, options := "", ""
	for args := c.argv[1:]; len(args) > 0; args = args[1:] {
		switch arg := args[0].text; {
		case len(args) > 1 && arg == "-t" && tool != "rsync":
			args = args[1:]
			into = args[0].text + "/"
		case strings.HasPrefix(arg, "--target-directory="):
			into = optionValue(arg) + "/"
		case len(args) > 1 && tool == "install" && slices.Contains([]string{"-m", "-o", "-g"}, arg),
			len(args) > 1 && arg == "--exclude":
			args = args[1:]
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"):
			options += arg
		default:
			names = append(names, arg)
		}
	}
	if tool == "install" && strings.Contains(options, "d") {
		t.runTool(s, c, "mkdir")
		return
	}
	if into == "" && len(names) > 1 {
		into, names = names[len(names)-1], names[:len(names)-1]
	}
	for _, name := range names {
		if into == "" {
			t.read(s, c, name)
		} else {
			t.copyOne(s, c, name, into, tool == "ln" && strings.Contains(options, "s"))
		}
	}
}

func (t *tracer) copyOne(s *state, c *call, name, into string, asLink bool) {
	from, to := t.resolve(s, name), t.resolve(s, into)
	isDir := strings.HasSuffix(into, "/") || strings.HasSuffix(into, ".") ||
		slices.Contains([]string{"/tmp", evidence.OutputDir, evidence.StaticDir, "/kratix/metadata"}, to)
	placed := to
	if isDir {
		placed = path.Join(to, path.Base(name))
	}
	if asLink {
		t.write(s, placed, localFile{text: from, isLink: true}, evidence.WroteFile)
		return
	}
	text := t.read(s, c, name)
	_, at, isFile := t.open(s, from)
	if !isFile {
		at = c.at
	}
	t.write(s, placed, localFile{text: text, at: at}, evidence.WroteFile)
	if !isFile && t.bringsStaticFile(s, from, to) {
		t.recordWrite(s, evidence.WroteFile)
	}
	t.writeThroughGlob(to)
	// The contents of a directory in an image that was not seen may hold a static directory of their own.
	base := path.Base(name)
	copiesContents := base == "*" || base == "." || strings.HasSuffix(name, "/")
	if t.container.ImageUnknown && to == evidence.OutputDir && copiesContents {
		t.trace.MayHaveWritten = true
	}
}

// bringsStaticFile reports whether copying a directory or glob may put the old file in place.
func (t *tracer) bringsStaticFile(s *state, from, to string) bool {
	rest, ok := strings.CutPrefix(evidence.StaticFile, to+"/")
	if !ok {
		return false
	}
	candidates := []string{path.Join(from, rest)}
	if first, _, _ := strings.Cut(rest, "/"); isGlobFor(path.Base(from), first) {
		candidates = append(candidates, path.Join(path.Dir(from), rest))
	}
	exists := func(name string) bool {
		_, _, ok := t.open(s, t.resolve(s, name))
		return ok
	}
	if slices.ContainsFunc(candidates, exists) {
		return true
	}
	// A source that cannot be listed is assumed to hold the file if it is copied to, or as, the static directory.
	unlisted := t.container.ImageUnknown || !evidence.Known(from) || strings.HasPrefix(from, "/tmp/")
	return unlisted && path.Ext(strings.TrimSuffix(from, "*.yaml")) == "" &&
		(to == evidence.StaticDir || path.Base(from) == "static")
}

// runArchiver follows tar and unzip.
func (t *tracer) runArchiver(s *state, c *call, tool string) {
	args := texts(c.argv[1:])
	if len(args) == 0 {
		return
	}
	extracts := tool == "unzip" || slices.Contains(args, "--extract") ||
		slices.ContainsFunc(args, func(arg string) bool {
			return strings.Contains(arg, "x") && strings.Trim(arg, "-xvzjJfpam") == ""
		})
	dir := s.dir
	for i, arg := range args {
		switch {
		case i > 0 && (args[i-1] == "-C" || args[i-1] == "-d" || args[i-1] == "--directory"),
			strings.HasPrefix(arg, "--directory="):
			dir = t.resolve(s, optionValue(arg))
		case extracts, i == 0, strings.HasPrefix(arg, "-"),
			i > 0 && strings.HasSuffix(args[i-1], "f") && !strings.Contains(args[i-1], "."):
		case path.IsAbs(arg):
			t.read(s, c, arg)
		default:
			t.read(s, c, path.Join(dir, arg))
		}
	}
	switch {
	case extracts && dir == evidence.StaticDir:
		t.recordWrite(s, evidence.WroteFile)
	case extracts && dir == evidence.OutputDir:
		t.recordWrite(s, evidence.WroteOutput)
		t.trace.MayHaveWritten = true
	}
	c.out.print(evidence.Unknown)
}
