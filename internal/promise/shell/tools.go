package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/promise/script"
)

// tool follows a well-known program, and reports false for any other.
func (p *process) tool(s *state, c *call, name string) (outcome, bool) {
	args := c.argv[1:]
	if slices.ContainsFunc(args, func(w word) bool { return w.guess }) {
		p.guesses++
	}
	switch name {
	case "true", ":", "false":
		return decided(s, name != "false"), true
	case "[":
		return p.classicTest(s, args[:max(len(args)-1, 0)]), true
	case "test":
		return p.classicTest(s, args), true
	case "ls", "stat":
		return p.listing(s, c), true
	case "env":
		return p.env(s, c), true
	case "busybox", "toybox", "nohup", "setsid", "tini", "dumb-init", "catatonit", "time", "nice", "stdbuf", "sudo", "doas":
		return p.execute(s, c.with(operands(args, "-n", "-u"))), true
	case "timeout", "gosu", "su-exec", "flock", "bundle", "uv", "poetry", "pipenv":
		// One operand of their own comes before the command.
		args = operands(args, "-s", "-k", "-w")
		return p.execute(s, c.with(operands(args[min(1, len(args)):]))), true
	case "echo":
		p.echo(c)
	case "printf":
		p.printf(s, c)
	case "pwd":
		c.out.print(s.dir + "\n")
	case "dirname", "basename", "realpath", "readlink", "printenv":
		if args = operands(args); len(args) > 0 {
			c.out.print(p.derive(s, name, args) + "\n")
		}
	case "mktemp":
		c.out.print("/tmp/tmp." + strconv.Itoa(p.steps) + "\n")
	case "mkdir":
		for _, arg := range args {
			p.achieve(s, min(evidence.Writing(p.resolve(s, arg.text)), evidence.TheDirectory))
		}
	case "touch", "tee", "sponge", "truncate":
		p.tee(s, c, name)
	case "rm", "unlink":
		for _, arg := range operands(args) {
			p.remove(s, arg.text)
		}
	case "cp", "mv", "install", "rsync", "ln":
		p.copy(s, c, name)
	case "tar", "unzip":
		p.archive(s, c, name)
	case "find":
		p.find(s, c)
	case "xargs":
		p.xargs(s, c)
	case "run-parts":
		for _, dir := range operands(args) {
			for _, file := range p.list(p.resolve(s, dir.text)) {
				p.aside(s, c.with([]word{{text: file}}))
			}
		}
	case "yq", "jq", "gojq", "dasel":
		p.query(s, c)
	case "sed", "gsed", "rg", "awk", "gawk", "mawk":
		p.filter(s, c, name)
	case "grep", "egrep", "fgrep":
		p.filter(s, c, name)
		return p.grepStatus(s, c), true
	default:
		return p.otherTool(s, c, name)
	}
	return either(s), true
}

var (
	// passers print what they read, or enough of it.
	passers = []string{"cat", "tac", "head", "tail", "more", "less", "envsubst", "tr", "sort", "uniq"}
	// readers read every file that their arguments name.
	readers = []string{
		"nl", "cut", "paste", "wc", "od", "xxd", "hexdump", "strings", "file", "du", "tree", "diff", "cmp", "comm", "patch", "split", "csplit", "dd",
		"base64", "md5sum", "sha1sum", "sha256sum", "sha512sum", "cksum", "gzip", "zcat", "bzip2", "xz", "zip", "curl", "wget", "dos2unix",
		"kubectl", "oc", "helm", "kustomize", "ytt", "kbld", "kapp", "kpt", "cue", "kubeconform", "kubeval", "kubeseal", "kubectl-slice", "yamllint", "conftest", "sops",
	}
	// bystanders do not look inside the files that they are given.
	bystanders = []string{
		"rmdir", "chmod", "chown", "chgrp", "sleep", "date", "id", "whoami", "hostname", "uname", "logger", "seq", "expr",
		"which", "type", "hash", "wait", "kill", "umask", "ulimit", "shopt", "alias", "sync", "export", "local", "readonly",
		"apk", "apt", "apt-get", "dnf", "microdnf", "yum", "pip", "pip3",
	}
)

func (p *process) otherTool(s *state, c *call, name string) (outcome, bool) {
	switch language := script.ForInterpreter(name); {
	case isShell(name):
		return p.shell(s, c), true
	case language != script.Other:
		p.interpreter(s, c, language)
	case slices.Contains(passers, name):
		args := c.argv[1:]
		if name == "tr" || name == "envsubst" {
			args = nil
		}
		p.pass(s, c, args, name != "cat")
	case slices.Contains(readers, name):
		p.reader(s, c, name)
	case slices.Contains(bystanders, name):
		c.out.print(evidence.Unknown)
	default:
		return outcome{}, false
	}
	return either(s), true
}

// input reads the files among args, or standard input if there are none.
func (p *process) input(s *state, c *call, args []word) string {
	var content output
	named := false
	for _, arg := range args {
		if arg.text == "-" || arg.text == "/dev/stdin" {
			content.print(c.stdin)
		} else if !strings.HasPrefix(arg.text, "-") && strings.Trim(arg.text, "+0123456789") != "" {
			named = true
			content.print(p.read(s, c, arg.text))
		}
	}
	if !named {
		return c.stdin
	}
	return content.String()
}

// pass prints a command's input. Altered, it can still name a file but decides no branch.
func (p *process) pass(s *state, c *call, args []word, alters bool) {
	args, writes := p.outputOptions(s, args)
	text := p.input(s, c, args)
	p.charge(len(text))
	c.out.print(text)
	if alters {
		p.guesses++
	}
	p.achieve(s, writes)
}

func (p *process) reader(s *state, c *call, name string) {
	args, placed := p.destination(s, name, c.argv[1:])
	args, writes := p.outputOptions(s, args)
	writes = max(writes, placed)
	isKubectl := name == "kubectl" || name == "oc"
	content := c.stdin
	for i, arg := range args {
		// kubectl's other arguments are names and values, which may be any text.
		if option, _, attached := strings.Cut(arg.text, "="); isKubectl && attached && option != "-f" && !strings.HasSuffix(option, "-file") && option != "--filename" {
			continue
		}
		if i > 0 && (args[i-1].text == "--set" || args[i-1].text == "--from-literal") || strings.HasPrefix(arg.text, "--set=") {
			continue
		}
		if text := p.read(s, c, optionValue(arg.text)); text == evidence.WholeObject {
			content = text
		}
	}
	for _, arg := range c.argv[1:] {
		if _, template, ok := strings.Cut(arg.text, "{"); ok && isKubectl {
			p.take(c, content, strings.Trim(template, "{}"))
		}
	}
	c.out.print(evidence.Unknown)
	p.achieve(s, writes)
}

// listing follows ls and stat. With their output thrown away they are tests for a file.
func (p *process) listing(s *state, c *call) outcome {
	names := slices.DeleteFunc(texts(c.argv[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if len(names) == 0 {
		names = []string{"."}
	}
	if c.out.discarded {
		return p.exists(s, names[len(names)-1])
	}
	for _, name := range names {
		p.read(s, c, name)
		c.out.print(evidence.Unknown + "\n")
	}
	return either(s)
}

func (p *process) env(s *state, c *call) outcome {
	args := operands(c.argv[1:], "-u")
	outer := map[string]variable{}
	for ; len(args) > 0 && strings.Contains(args[0].text, "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0].text, "=")
		outer[name] = s.vars[name]
		s.set(name, word{text: value, guess: args[0].guess})
		s.export(name)
	}
	if len(args) == 0 {
		c.out.print(evidence.Unknown)
	}
	return restore(p.execute(s, c.with(args)), outer)
}

// derive returns what one of the tools that compute a name prints.
func (p *process) derive(s *state, tool string, args []word) string {
	name := args[0].text
	switch {
	case tool == "printenv":
		if v := s.vars[name]; v.Set && !v.guess {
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
		return p.resolve(s, name)
	}
	return evidence.Unknown
}

// tee follows the tools that write each file that they are given.
func (p *process) tee(s *state, c *call, name string) {
	text, extent := "", evidence.TheStaticFile
	switch name {
	case "touch":
		extent = evidence.Touched
	case "tee", "sponge":
		text = c.stdin
		c.out.print(text)
		if slices.ContainsFunc(texts(c.argv[1:]), isAppendOption) {
			extent = evidence.Appended
		}
	}
	for _, arg := range operands(c.argv[1:], "-s") {
		p.write(s, p.resolve(s, arg.text), made{text: text, at: c.at}, extent)
	}
}

func isAppendOption(arg string) bool {
	return arg == "--append" || strings.Contains(arg, "a") && strings.TrimRight(arg, "aip") == "-"
}
