package script

import (
	"path"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// The names below are in lower case, without underscores, and without Node's "Sync".
var (
	verbs = invert(map[Verb][]string{
		Read: {
			"read", "readfile", "readtext", "readbytes", "readlines", "binread", "foreach", "eachline", "loadfile",
			"safeloadfile", "loadstreamfile", "filegetcontents", "createreadstream", "readtextfile", "listdir",
			"scandir", "readdir", "iterdir", "walk", "entries", "children", "glob", "iglob",
		},
		Write: {"write", "writefile", "writetext", "writebytes", "binwrite", "fileputcontents", "createwritestream",
			"writetextfile", "create"},
		Append:    {"appendfile"},
		Touch:     {"touch"},
		Remove:    {"remove", "unlink", "rm", "rmf", "rmrf", "rmtree", "delete"},
		MakeDir:   {"mkdir", "mkdirp", "mkdirall", "makedirs", "mkpath"},
		Copy:      {"copy", "copy2", "copyfile", "copytree", "cp", "cpr", "move", "mv", "rename"},
		Test:      {"exist", "exists", "isfile", "isdir", "file", "directory", "fileexists", "access", "stat"},
		ChangeDir: {"chdir", "cd"},
		Run: {
			"system", "run", "call", "checkcall", "checkoutput", "getoutput", "popen", "popen3", "capture2", "capture3",
			"exec", "execfile", "spawn", "shellexec", "command",
		},
	})
	// nonReadingCalls print their arguments, or do not look inside the file.
	nonReadingCalls = []string{
		"print", "println", "printf", "fprintf", "fprintln", "pprint", "puts", "p", "say", "echo", "log", "debug",
		"info", "warn", "warning", "error", "errorf", "critical", "fatal", "fatalf", "exception", "exit", "abort",
		"die", "raise", "chmod", "startswith", "endswith", "len", "basename",
	}
	// identityCalls yield their argument or their receiver, as far as the analysis cares.
	identityCalls = []string{
		"str", "string", "tos", "fspath", "abspath", "realpath", "normpath", "expandpath", "expanduser", "absolute",
		"strip", "trim", "lower", "downcase", "tolowercase", "freeze", "list", "sorted",
	}
	pathJoinCalls = []string{"join", "joinpath", "path", "purepath", "pathname", "resolve"}
)

// These are the receivers of calls, as scripts spell them.
var (
	libraries = []string{"subprocess", "os", "path", "shutil", "File", "fs", "yaml", "YAML", "json", "JSON"}
	streams   = []string{"stdout", "stderr", "$stdout", "$stderr", "STDOUT", "STDERR"}
)

func invert(names map[Verb][]string) map[string]Verb {
	verbs := map[string]Verb{}
	for verb, list := range names {
		for _, name := range list {
			verbs[name] = verb
		}
	}
	return verbs
}

// report reports an action. In code that may not run, a read is reported as an Escape, and a query as a PossibleQuery.
func (w *walker) report(verb Verb, by string, args ...string) string {
	if w.skipped {
		return evidence.Unknown
	}
	if w.mayNotRun {
		switch verb {
		case Query:
			verb = PossibleQuery
		case Read, Copy:
			verb = Escape
		case Run:
			verb, args = Escape, []string{strings.Join(args, " ")}
		}
	}
	return w.host.Do(Action{Verb: verb, Args: args, By: by, At: w.at})
}

// escapesAnalysis reports a value that goes where it cannot be followed, and returns it if it is the object.
func (w *walker) escapesAnalysis(v value, by string) value {
	result := unknown
	for _, item := range append(slices.Clip(v.items), v) {
		w.host.Charge(len(item.text) / 16)
		switch {
		case item.isObject():
			result = value{text: item.text}
		case strings.Contains(item.text, "spec.dependencies"):
			w.report(PossibleQuery, by)
		case item.isRelevant():
			if text := w.report(Escape, by, item.text); text == evidence.WholeObject {
				result = value{text: text}
			}
		}
	}
	return result
}

func (w *walker) call(receiver value, dotted []string, args []value) value {
	if len(dotted) == 0 {
		w.report(CallLibrary, "a computed function")
		return w.escapesAnalysis(value{items: args}, "a call")
	}
	last := dotted[len(dotted)-1]
	if last == "new" && len(dotted) > 1 {
		dotted, last = dotted[:len(dotted)-1], dotted[len(dotted)-2]
	}
	key := strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(last, "_", "")), "sync")
	isLibrary := len(dotted) > 1 && slices.Contains(libraries, dotted[len(dotted)-2])
	if fn := w.functions[last]; fn != nil && !isLibrary && !receiver.isRelevant() {
		return w.invoke(fn, args)
	}
	if result, ok := w.lookupCall(receiver, dotted, key, args); ok {
		return result
	}
	// A method of a path acts on that path.
	operands := args
	if receiver.text != "" && receiver.text != evidence.Unknown && !receiver.isObject() {
		operands = append([]value{receiver}, args...)
	}
	if len(operands) == 0 {
		if !w.construct(last, args) {
			w.report(CallLibrary, last)
		}
		if receiver.isObject() {
			return receiver
		}
		return unknown
	}
	if result, ok := w.stringCall(key, operands); ok {
		return result
	}
	if result, ok := w.fileCall(dotted, key, operands); ok {
		return result
	}
	if w.construct(last, args) {
		return unknown
	}
	w.report(CallLibrary, last)
	return w.escapesAnalysis(value{text: receiver.text, items: args}, last)
}

// construct follows the making of an object of one of the script's classes.
func (w *walker) construct(class string, args []value) bool {
	if class[0] < 'A' || class[0] > 'Z' {
		return false
	}
	for _, name := range []string{"__init__", "initialize"} {
		if fn := w.functions[name]; fn != nil {
			w.invoke(fn, args)
			return true
		}
	}
	return false
}

// lookupCall follows the calls that fetch a variable, a field of the object, or a module, and those of Kratix's SDKs.
func (w *walker) lookupCall(receiver value, dotted []string, key string, args []value) (value, bool) {
	workflow := w.getenv("KRATIX_WORKFLOW_TYPE", unknown)
	isGetter := slices.Contains([]string{"get", "fetch", "dig", "getvalue", "pop"}, key)
	switch {
	case key == "workflowtype":
		return workflow, true
	case key == "ispromiseworkflow" || key == "isresourceworkflow":
		return value{text: evidence.Unknown, truth: truthOf(key == "is"+workflow.text+"workflow")}, true
	case key == "readpromiseinput":
		return value{text: evidence.WholeObject}, true
	case len(args) == 0:
	case key == "getenv", isGetter && isEnvironment(dotted[:len(dotted)-1]):
		return w.getenv(args[0].text, append(args, unknown)[1]), true
	case isGetter && receiver.isObject():
		if key != "dig" {
			args = args[:1]
		}
		for _, arg := range args {
			receiver = w.field(receiver, arg.text)
		}
		return receiver, true
	case key == "require" || key == "import":
		w.load(args[0].text)
		return unknown, true
	}
	return unknown, false
}

// stringCall follows the calls that make one string from others.
func (w *walker) stringCall(key string, operands []value) (value, bool) {
	switch {
	case slices.Contains(identityCalls, key):
		return operands[0], true
	case key == "dirname":
		return value{text: path.Dir(operands[0].text)}, true
	case key == "format" || key == "sprintf":
		return w.format(operands[0].text, operands[1:]), true
	case key == "split":
		var items []value
		for field := range strings.FieldsSeq(w.concat(operands[0].text)) {
			items = append(items, value{text: field})
		}
		return value{text: evidence.Unknown, items: items}, true
	case key == "join" && len(operands) == 2 && operands[1].items != nil: // "/".join(parts)
		return value{text: w.join(operands[1].items, operands[0].text)}, true
	case slices.Contains(pathJoinCalls, key):
		return value{text: w.join(operands, "/")}, true
	}
	return unknown, false
}

func (w *walker) join(parts []value, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = w.concat(part.text, separator)
	}
	return strings.TrimSuffix(strings.Join(texts, ""), separator)
}

// fileCall follows the calls that touch files or run programs.
func (w *walker) fileCall(dotted []string, key string, operands []value) (value, bool) {
	by, first := dotted[len(dotted)-1], operands[0]
	verb, known := verbs[key]
	isStream := len(dotted) > 1 && slices.Contains(streams, dotted[len(dotted)-2])
	switch {
	case isStream, slices.Contains(nonReadingCalls, key), strings.HasSuffix(by, "Error"),
		strings.HasSuffix(by, "Exception"):
		return unknown, true
	case key == "open" || key == "fopen" || key == "openfile" || by == "File":
		return w.open(by, operands), true
	case verb == Remove && first.isObject(): // a key, and no file
	case !known || first.isObject():
		return unknown, false
	case verb == Run:
		return value{text: w.report(Run, by, commandLine(operands)...)}, true
	case verb == Copy && len(operands) > 1:
		w.report(Copy, by, first.text, operands[1].text)
	case verb == Copy:
		return unknown, false
	case strings.HasSuffix(key, "glob"):
		glob := w.join(slices.DeleteFunc(slices.Clone(operands), func(v value) bool { return v.keyword != "" }), "/")
		w.report(Read, by, glob)
		return value{text: evidence.Unknown}, true
	default:
		return value{text: w.report(verb, by, first.text)}, true
	}
	return unknown, true
}

func (w *walker) open(by string, operands []value) value {
	name, mode := operands[0].text, "r"
	for _, operand := range operands[1:] {
		if operand.keyword == "" || operand.keyword == "mode" {
			mode = operand.text
			break
		}
	}
	if w.language == Perl && len(operands) > 1 { // open(HANDLE, MODE, PATH) or open(HANDLE, "<PATH")
		name = strings.TrimLeft(operands[len(operands)-1].text, "<>+ ")
		mode = strings.NewReplacer(">>", "a", ">", "w").Replace(operands[1].text)
	}
	verb := Read
	switch {
	case !evidence.Known(mode):
		verb = Escape
	case strings.HasPrefix(mode, "a"):
		verb = Append
	case strings.HasPrefix(mode, "w"), strings.HasPrefix(mode, "x"):
		verb = Write
	}
	if text := w.report(verb, by, name); text == evidence.WholeObject {
		return value{text: text}
	}
	return unknown
}

// commandLine returns the command in the arguments of a call such as subprocess.run or system.
func commandLine(operands []value) []string {
	var argv []string
	for _, operand := range operands {
		switch {
		case operand.keyword != "" && operand.keyword != "args":
		case operand.items != nil:
			for _, item := range operand.items {
				if item.keyword == "" {
					argv = append(argv, item.text)
				}
			}
		default:
			argv = append(argv, operand.text)
		}
	}
	if len(argv) == 1 {
		return []string{"sh", "-c", argv[0]}
	}
	return argv
}
