package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// toolOutput finds what a tool writes to without an output option, and returns its other arguments.
func (t *tracer) toolOutput(s *state, tool string, args []word) (rest []word, writes evidence.WriteLevel) {
	words := texts(args)
	last := len(args) - 1
	switch {
	case tool == "wget" && !slices.ContainsFunc(words, wgetDocument.MatchString),
		tool == "curl" && slices.ContainsFunc(words, curlRemoteName.MatchString):
		return t.download(s, args)
	case tool == "kpt" && slices.Contains(words, "get"),
		tool == "split" && last > 0 && strings.HasSuffix(words[last], "/"):
		return args[:last], evidence.WriteLevelOf(t.resolve(s, words[last]+"/"+evidence.Unknown))
	}
	return args, evidence.WroteNothing
}

var (
	wgetDocument   = regexp.MustCompile(`^(-[a-zA-Z]*O|--output-document)`)
	curlRemoteName = regexp.MustCompile(`^(-[a-zA-Z]*O[a-zA-Z]*|--remote-name)$`)
)

// download follows curl and wget when they name each file after its address.
func (t *tracer) download(s *state, args []word) (rest []word, writes evidence.WriteLevel) {
	dir := "."
	var addresses []string
	for ; len(args) > 0; args = args[1:] {
		arg := args[0].text
		switch option, value, attached := strings.Cut(arg, "="); {
		case option == "--directory-prefix" && attached:
			dir = value
		case len(args) > 1 && (arg == "-P" || arg == "--directory-prefix" || arg == "--output-dir"):
			args = args[1:]
			dir = args[0].text
		case strings.Contains(arg, "://"), strings.HasPrefix(arg, evidence.Unknown):
			addresses = append(addresses, arg)
		case !curlRemoteName.MatchString(arg):
			rest = append(rest, args[0])
		}
	}
	for _, address := range addresses {
		writes = max(writes, evidence.WriteLevelOf(t.resolve(s, dir+"/"+path.Base(address))))
	}
	return rest, writes
}

// writeThroughGlob notes a write whose name comes from a loop over files that are not known, one of which may be the
// old file.
func (t *tracer) writeThroughGlob(resolved string) {
	if _, requires, _ := evidence.MatchPath(resolved); requires == evidence.WroteSibling {
		t.trace.MayHaveWritten = true
	}
}

// outputOptions separates the options that name an output, by convention, from the other arguments.
func (t *tracer) outputOptions(s *state, args []word) (rest []word, writes evidence.WriteLevel) {
	for i := 0; i < len(args); i++ {
		name, value, attached := strings.Cut(args[i].text, "=")
		if !outputOption.MatchString(name) || !attached && i == len(args)-1 {
			rest = append(rest, args[i])
			continue
		}
		if !attached {
			value = args[i+1].text
		}
		resolved := t.resolve(s, value)
		if evidence.WriteLevelOf(resolved) == evidence.WroteNothing ||
			!strings.Contains(value, "/") && path.Ext(value) == "" {
			continue // a format, as in -o yaml
		}
		if !attached {
			i++
		}
		if resolved == evidence.StaticDir {
			resolved = evidence.StaticFile
		}
		writes = max(writes, evidence.WriteLevelOf(resolved))
	}
	return rest, writes
}

// outputOption also matches -o at the end of a group, as in curl -sSLo.
var outputOption = regexp.MustCompile(
	`^(-[a-zA-Z]{0,5}[oO]|of|--?(out|output|dest|destination|target)(-?(files?|dir|document|path))?|--untardir)$`)
