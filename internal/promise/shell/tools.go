package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/promise/script"
)

// runTool follows a well-known program, and reports false for any other.
func (t *tracer) runTool(s *state, c *call, name string) (outcome, bool) {
	args := c.argv[1:]
	if slices.ContainsFunc(args, func(w word) bool { return w.approximate }) {
		t.approximations++
	}
	switch name {
	case "true", ":", "false":
		return decided(s, name != "false"), true
	case "[":
		return t.classicTest(s, args[:max(len(args)-1, 0)]), true
	case "test":
		return t.classicTest(s, args), true
	case "ls", "stat":
		return t.runListing(s, c), true
	case "env":
		return t.env(s, c), true
	case "busybox", "toybox", "nohup", "setsid", "tini", "dumb-init", "catatonit", "time", "nice", "stdbuf", "sudo",
		"doas":
		return t.execute(s, c.with(operands(args, "-n", "-u"))), true
	case "timeout", "gosu", "su-exec", "flock", "bundle", "uv", "poetry", "pipenv":
		// One operand of their own comes before the command.
		args = operands(args, "-s", "-k", "-w")
		return t.execute(s, c.with(operands(args[min(1, len(args)):]))), true
	case "echo":
		t.echo(c)
	case "printf":
		t.printf(s, c)
	case "pwd":
		c.out.print(s.dir + "\n")
	case "dirname", "basename", "realpath", "readlink", "printenv":
		args = operands(args)
		if len(args) > 0 {
			c.out.print(t.computeName(s, name, args) + "\n")
		}
	case "mktemp":
		c.out.print("/tmp/tmp." + strconv.Itoa(t.steps) + "\n")
	case "mkdir":
		for _, arg := range args {
			t.recordWrite(s, min(evidence.WriteLevelOf(t.resolve(s, arg.text)), evidence.WroteDir))
		}
	case "touch", "tee", "sponge", "truncate":
		t.tee(s, c, name)
	case "rm", "unlink":
		for _, arg := range operands(args) {
			t.remove(s, arg.text)
		}
	case "cp", "mv", "install", "rsync", "ln":
		t.copy(s, c, name)
	case "tar", "unzip":
		t.runArchiver(s, c, name)
	case "find":
		t.find(s, c)
	case "xargs":
		t.xargs(s, c)
	case "run-parts":
		for _, dir := range operands(args) {
			for _, file := range t.list(t.resolve(s, dir.text)) {
				t.runSubcommand(s, c.with([]word{{text: file}}))
			}
		}
	case "yq", "jq", "gojq", "dasel":
		t.runQuery(s, c)
	case "sed", "gsed", "rg", "awk", "gawk", "mawk":
		t.runFilter(s, c, name)
	case "grep", "egrep", "fgrep":
		t.runFilter(s, c, name)
		return t.grepStatus(s, c), true
	default:
		return t.otherTool(s, c, name)
	}
	return either(s), true
}

var (
	// passThroughTools print what they read, or enough of it.
	passThroughTools = []string{"cat", "tac", "head", "tail", "more", "less", "envsubst", "tr", "sort", "uniq"}
	// fileReadingTools read every file that their arguments name.
	fileReadingTools = []string{
		"nl", "cut", "paste", "wc", "od", "xxd", "hexdump", "strings", "file", "du", "tree", "diff", "cmp", "comm",
		"patch", "split", "csplit", "dd", "base64", "md5sum", "sha1sum", "sha256sum", "sha512sum", "cksum", "gzip",
		"zcat", "bzip2", "xz", "zip", "curl", "wget", "dos2unix", "kubectl", "oc", "kubeconform", "kubeval", "kubeseal",
		"yamllint", "sops",
	}
	// templatingTools read their arguments too, and then use files that those name, which is not followed.
	templatingTools = []string{"helm", "kustomize", "ytt", "kbld", "kapp", "kpt", "cue", "conftest", "kubectl-slice"}
	// nonReadingTools do not look inside the files that they are given.
	nonReadingTools = []string{
		"rmdir", "chmod", "chown", "chgrp", "sleep", "date", "id", "whoami", "hostname", "uname", "logger", "seq",
		"expr", "which", "type", "hash", "wait", "kill", "umask", "ulimit", "shopt", "alias", "sync", "export", "local",
		"readonly", "apk", "apt", "apt-get", "dnf", "microdnf", "yum", "pip", "pip3",
	}
)

func (t *tracer) otherTool(s *state, c *call, name string) (outcome, bool) {
	switch language := script.ForInterpreter(name); {
	case isShell(name):
		return t.runShell(s, c), true
	case language != script.Other:
		t.runInterpreter(s, c, language)
	case slices.Contains(passThroughTools, name):
		args := c.argv[1:]
		if name == "tr" || name == "envsubst" {
			args = nil
		}
		t.passThrough(s, c, args, name != "cat")
	case name == "kubectl" && slices.Contains(texts(c.argv), "cp"): // It may write the file that it is given.
		return outcome{}, false
	case slices.Contains(fileReadingTools, name), slices.Contains(templatingTools, name):
		t.runFileReader(s, c, name)
	case slices.Contains(nonReadingTools, name):
		c.out.print(evidence.Unknown)
	default:
		return outcome{}, false
	}
	return either(s), true
}

// input reads the files among args, or standard input if there are none.
func (t *tracer) input(s *state, c *call, args []word) string {
	var content output
	named := false
	for _, arg := range args {
		if arg.text == "-" || arg.text == "/dev/stdin" {
			content.print(c.stdin)
		} else if !strings.HasPrefix(arg.text, "-") && strings.Trim(arg.text, "+0123456789") != "" {
			named = true
			content.print(t.read(s, c, arg.text))
		}
	}
	if !named {
		return c.stdin
	}
	return content.String()
}

// passThrough prints a command's input. If the command alters it, the output is approximate.
func (t *tracer) passThrough(s *state, c *call, args []word, alters bool) {
	args, writes := t.outputOptions(s, args)
	text := t.input(s, c, args)
	t.charge(len(text))
	c.out.print(text)
	if alters {
		t.approximations++
	}
	t.recordWrite(s, writes)
}

func (t *tracer) runFileReader(s *state, c *call, name string) {
	args, placed := t.toolOutput(s, name, c.argv[1:])
	args, writes := t.outputOptions(s, args)
	writes = max(writes, placed)
	isKubectl := name == "kubectl" || name == "oc"
	isTemplating := slices.Contains(templatingTools, name) || isKubectl && slices.ContainsFunc(args, asksForKustomize)
	content := c.stdin
	for i, arg := range args {
		// kubectl's other arguments are names and values, which may be any text.
		option, _, attached := strings.Cut(arg.text, "=")
		namesFile := option == "-f" || option == "--filename" || strings.HasSuffix(option, "-file")
		if isKubectl && attached && !namesFile {
			continue
		}
		if i > 0 && (args[i-1].text == "--set" || args[i-1].text == "--from-literal") ||
			strings.HasPrefix(arg.text, "--set=") {
			continue
		}
		if text := t.read(s, c, optionValue(arg.text)); text == evidence.WholeObject {
			content = text
		}
		// What the pipeline has put in the directory may name the old file beside it.
		if isTemplating && s.wrote >= evidence.WroteDir && t.resolve(s, arg.text) == evidence.StaticDir {
			t.recordAccess(s, c, evidence.StaticFile, evidence.Unclear)
		}
	}
	for _, arg := range c.argv[1:] {
		if _, template, ok := strings.Cut(arg.text, "{"); ok && isKubectl {
			t.applyQuery(c, content, strings.Trim(template, "{}"))
		}
	}
	if isTemplating {
		t.recordOpaque(s, name)
	}
	c.out.print(evidence.Unknown)
	t.recordWrite(s, writes)
}

func asksForKustomize(w word) bool { return w.text == "-k" || strings.Contains(w.text, "kustomize") }

// runListing follows ls and stat. With their output thrown away they are tests for a file.
func (t *tracer) runListing(s *state, c *call) outcome {
	names := slices.DeleteFunc(texts(c.argv[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if len(names) == 0 {
		names = []string{"."}
	}
	if c.out.discarded {
		return t.exists(s, names[len(names)-1])
	}
	for _, name := range names {
		t.read(s, c, name)
		c.out.print(evidence.Unknown + "\n")
	}
	return either(s)
}

func (t *tracer) env(s *state, c *call) outcome {
	args := operands(c.argv[1:], "-u")
	outer := map[string]variable{}
	for ; len(args) > 0 && strings.Contains(args[0].text, "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0].text, "=")
		outer[name] = s.vars[name]
		s.set(name, word{text: value, approximate: args[0].approximate})
		s.export(name)
	}
	if len(args) == 0 {
		c.out.print(evidence.Unknown)
	}
	return restore(t.execute(s, c.with(args)), outer)
}

// computeName returns what one of the tools that compute a name prints.
func (t *tracer) computeName(s *state, tool string, args []word) string {
	name := args[0].text
	switch {
	case tool == "printenv":
		if v := s.vars[name]; v.Set && !v.approximate {
			return v.Str
		}
	case name == evidence.Unknown:
	case tool == "dirname":
		return path.Dir(strings.TrimSuffix(name, "/"))
	case tool == "basename" && len(args) > 1:
		return strings.TrimSuffix(path.Base(name), args[1].text)
	case tool == "basename":
		return path.Base(name)
	default:
		return t.resolve(s, name)
	}
	return evidence.Unknown
}

// tee follows the tools that write each file that they are given.
func (t *tracer) tee(s *state, c *call, name string) {
	text, extent := "", evidence.WroteFile
	switch name {
	case "touch":
		extent = evidence.TouchedFile
	case "tee", "sponge":
		text = c.stdin
		c.out.print(text)
		if slices.ContainsFunc(texts(c.argv[1:]), isAppendOption) {
			extent = evidence.AppendedFile
		}
	}
	for _, arg := range operands(c.argv[1:], "-s") {
		t.write(s, t.resolve(s, arg.text), localFile{text: text, at: c.at}, extent)
	}
}

func isAppendOption(arg string) bool {
	return arg == "--append" || strings.Contains(arg, "a") && strings.TrimRight(arg, "aip") == "-"
}
