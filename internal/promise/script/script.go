package script

import (
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// Code is a script, and where its first line is.
type Code struct {
	Text string
	At   evidence.Position
}

// Verb is something that a script does.
type Verb int

// The verbs. Args[0] is a path, unless noted.
const (
	Read Verb = iota
	Write
	Append
	Touch
	Remove
	MakeDir
	Copy // from Args[0] to Args[1]
	Test // whether a file exists
	ChangeDir
	Run           // the command Args
	Escape        // Args[0] goes to code whose use of it cannot be told
	CallLibrary   // it calls a function that is not followed; no Args
	Query         // it takes the object's .spec.dependencies; no Args
	PossibleQuery // the same, in code that may not run
)

// Action is one thing that a script does.
type Action struct {
	Verb Verb
	Args []string
	By   string
	At   evidence.Position
}

// Host is the container that a script runs in.
type Host interface {
	// Do records an action, and returns the text that it yields.
	Do(Action) string
	Getenv(name string) (string, bool)
	// Import returns the file called name in dir or on the language's search path.
	Import(dir, name string) (Code, bool)
	// Charge accounts for work, about one unit a byte. It does not return once the analysis has run out.
	Charge(work int)
}

// Language is how a language writes comments, strings and blocks.
type Language struct {
	comments []string
	// braces says that braces mark blocks. Otherwise indentation does, as it does in any readable Ruby.
	braces bool
	// interpolation opens an expression inside the quotes that interpolating lists.
	interpolation, interpolating string
	// sigils says that variables start with $, in strings too.
	sigils bool
	// firstArg is the index of the script's first argument in its argument list.
	firstArg  int
	extension string
}

// The languages.
var (
	Python     = &Language{comments: []string{"#"}, interpolation: "{", firstArg: 1, extension: ".py"}
	Ruby       = &Language{comments: []string{"#"}, interpolation: "#{", interpolating: "\"`", extension: ".rb"}
	JavaScript = &Language{
		comments: []string{"//", "#!"}, braces: true, interpolation: "${", interpolating: "`", firstArg: 2,
		extension: ".js",
	}
	Go    = &Language{comments: []string{"//"}, braces: true, firstArg: 1, extension: ".go"}
	Perl  = &Language{comments: []string{"#"}, braces: true, sigils: true, extension: ".pl"}
	PHP   = &Language{comments: []string{"#", "//"}, braces: true, sigils: true, firstArg: 1, extension: ".php"}
	Other = &Language{comments: []string{"#", "//", "-- "}}
)

// ForInterpreter returns the language of a program such as "python3.12", or Other.
func ForInterpreter(name string) *Language {
	switch strings.TrimRight(name, "0123456789.") {
	case "python", "pypy":
		return Python
	case "ruby", "jruby":
		return Ruby
	case "node", "nodejs", "deno", "bun", "tsx", "ts-node":
		return JavaScript
	case "go":
		return Go
	case "perl":
		return Perl
	case "php":
		return PHP
	}
	return Other
}

// Follow tells host what code would do, in order. argv starts with the script's name.
func Follow(host Host, language *Language, code Code, argv []string, stdin string) {
	w := &walker{
		host: host, language: language, stdin: stdin,
		vars:      map[string]value{"__name__": {text: "__main__", fixed: true}},
		functions: map[string]*function{}, imported: map[string]bool{},
	}
	for range language.firstArg {
		w.argv.items = append(w.argv.items, value{text: argv[0]})
	}
	for _, arg := range argv[1:] {
		w.argv.items = append(w.argv.items, value{text: arg})
	}
	w.file(code)
	if main := w.functions["main"]; main != nil && language == Go {
		w.invoke(main, nil)
	}
	// Callbacks, handlers and entries of dispatch tables may run.
	w.mayNotRun = true
	for len(w.referenced) > 0 {
		fn := w.referenced[0]
		w.referenced = w.referenced[1:]
		if !fn.called {
			w.invoke(fn, nil)
		}
	}
}
