package configupdate

import "fmt"

// Reporter is told of progress.
type Reporter interface {
	Printf(format string, args ...any)
	Warnf(format string, args ...any)
}

// notices says each thing once, however often a loop comes upon it.
type notices struct {
	to   Reporter
	told map[string]bool
}

func (n notices) printOnce(format string, args ...any) {
	n.once(n.to.Printf, fmt.Sprintf(format, args...)+"\n")
}

func (n notices) warnOnce(format string, args ...any) {
	n.once(n.to.Warnf, fmt.Sprintf(format, args...))
}

func (n notices) once(say func(string, ...any), text string) {
	if !n.told[text] {
		n.told[text] = true
		say("%s", text)
	}
}
