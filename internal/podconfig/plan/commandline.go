package plan

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// commandLine is a container's command followed by its args. A flag in one may have its value in the other.
type commandLine struct {
	words []string
	// commandLength is how many of the words are the command.
	commandLength int
}

func commandLineOf(c *container) commandLine {
	command := decode[[]string](c.Command)
	return commandLine{words: slices.Concat(command, decode[[]string](c.Args)), commandLength: len(command)}
}

func (l *commandLine) command() []string { return l.words[:l.commandLength] }
func (l *commandLine) args() []string    { return l.words[l.commandLength:] }

// isFlag tells a flag from a value, such as "-" or "-1".
func isFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9')
}

// flagName returns a word without any "=value".
func flagName(word string) string {
	name, _, _ := strings.Cut(word, "=")
	return name
}

func isBoolean(word string) bool {
	_, err := strconv.ParseBool(word)
	return err == nil && len(word) > 1
}

// mayHaveValue reports whether the word at i is a flag with no "=", followed by a word that is not a flag.
func (l *commandLine) mayHaveValue(i int) bool {
	bare := isFlag(l.words[i]) && !strings.Contains(l.words[i], "=")
	return bare && i+1 < len(l.words) && !isFlag(l.words[i+1])
}

func (l *commandLine) delete(i, count int) {
	l.words = slices.Delete(l.words, i, i+count)
	l.commandLength -= max(0, min(l.commandLength, i+count)-i)
}

// set gives a flag one value, in the place and form that the flag first has. It reports whether the flag was there.
func (l *commandLine) set(flag, value string) bool {
	found := false
	for i := l.firstArgument(); i < len(l.words); {
		if flagName(l.words[i]) != flag {
			i++
			continue
		}
		// A switch may be followed by an operand, as in "--verbose serve".
		separate := l.mayHaveValue(i) && (!isBoolean(value) || isBoolean(l.words[i+1]))
		length := 1
		if separate {
			length = 2
		}
		if found {
			l.delete(i, length)
			continue
		}
		if separate {
			l.words[i+1] = value
		} else {
			l.words[i] = flag + "=" + value
		}
		found = true
		i += length
	}
	return found
}

// flagWords spells a new flag. getopt would take the "=" after a one-letter flag as part of the value.
func flagWords(flag, value string) []string {
	if len(flag) == 2 && !isBoolean(value) {
		return []string{flag, value}
	}
	return []string{flag + "=" + value}
}

// add appends words, unless the line has them in a row already.
func (l *commandLine) add(words []string) {
	for i := l.firstArgument(); i+len(words) <= len(l.words); i++ {
		if slices.Equal(l.words[i:i+len(words)], words) {
			return
		}
	}
	// The word after a script is its $0, which "$@" leaves out.
	if len(l.words) < l.firstArgument() {
		l.words = append(l.words, "--")
	}
	l.words = append(l.words, words...)
}

// remove deletes every occurrence of "--flag", "--flag=value" or another word, and reports whether there was one.
// unsure is true if a flag was left because the word after it may or may not be its value.
func (l *commandLine) remove(pattern string) (found, unsure bool) {
	flag, value, hasValue := strings.Cut(pattern, "=")
	for i := l.firstArgument(); i < len(l.words); {
		word, length := l.words[i], 0
		switch {
		case word == pattern && l.mayHaveValue(i):
			unsure = true
		case word == pattern, isFlag(word) && flagName(word) == pattern:
			length = 1
		case hasValue && word == flag && value == "":
			length = 1
		case hasValue && word == flag && l.mayHaveValue(i) && l.words[i+1] == value:
			length = 2
		}
		if length == 0 {
			i++
			continue
		}
		l.delete(i, length)
		found = true
	}
	return found, unsure
}

// script returns the index of SCRIPT if the line is `sh -c SCRIPT`, and else -1.
func (l *commandLine) script() int {
	shells := []string{"sh", "ash", "bash", "dash", "ksh", "zsh"}
	shell := slices.IndexFunc(l.words, func(word string) bool { return slices.Contains(shells, path.Base(word)) })
	// After the name of a script file, -c is that script's own flag.
	if shell < 0 || shell+1 == len(l.words) || !isFlag(l.words[shell+1]) {
		return -1
	}
	afterOption := false
	for i := shell + 1; i < len(l.words); i++ {
		word := l.words[i]
		if afterOption && !isFlag(word) {
			return i
		}
		afterOption = afterOption || isFlag(word) && word[1] != '-' && strings.Contains(word, "c")
	}
	return -1
}

// firstArgument returns the index from which words may be changed: past a shell's options, its script and its $0.
func (l *commandLine) firstArgument() int {
	script := l.script()
	if script < 0 {
		return 0
	}
	return script + 2
}

// ignoresArguments reports whether the line runs a script that does not pass on its arguments.
func (l *commandLine) ignoresArguments() bool {
	i := l.script()
	return i >= 0 && !strings.Contains(l.words[i], "$@") && !strings.Contains(l.words[i], "${@")
}
