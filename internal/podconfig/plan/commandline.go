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
	for i := 0; i < len(l.words); {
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
	for i := 0; i+len(words) <= len(l.words); i++ {
		if slices.Equal(l.words[i:i+len(words)], words) {
			return
		}
	}
	l.words = append(l.words, words...)
}

// remove deletes every occurrence of "--flag", "--flag=value" or another word, and reports whether there was one.
// unsure is true if a flag was left because the word after it may or may not be its value.
func (l *commandLine) remove(pattern string) (found, unsure bool) {
	flag, value, hasValue := strings.Cut(pattern, "=")
	for i := 0; i < len(l.words); {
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

// runsScript reports whether the line is `sh -c SCRIPT` with a script that does not pass on its arguments.
func (l *commandLine) runsScript() bool {
	shells := []string{"sh", "ash", "bash", "dash", "ksh", "zsh"}
	start := slices.IndexFunc(l.words, func(word string) bool { return slices.Contains(shells, path.Base(word)) })
	if start < 0 {
		return false
	}
	rest := l.words[start+1:]
	option := slices.IndexFunc(rest, func(word string) bool {
		return isFlag(word) && word[1] != '-' && strings.Contains(word, "c")
	})
	// After the name of a script file, -c is that script's own flag.
	if option < 0 || option+1 == len(rest) || !isFlag(rest[0]) {
		return false
	}
	script := strings.Join(rest[option+1:], " ")
	return !strings.Contains(script, "$@") && !strings.Contains(script, "${@")
}
