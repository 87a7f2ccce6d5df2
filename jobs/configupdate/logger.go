package configupdate

import "fmt"

// Reporter is told of progress.
type Reporter interface {
	Printf(format string, args ...any)
	Warnf(format string, args ...any)
}

// logger writes lines to a Reporter. Its Once methods drop repeats, for use in polling loops.
type logger struct {
	out  Reporter
	seen map[string]bool
}

func newLogger(out Reporter) *logger {
	return &logger{out: out, seen: map[string]bool{}}
}

func (l *logger) infof(format string, args ...any) {
	l.out.Printf("%s\n", fmt.Sprintf(format, args...))
}

func (l *logger) warnf(format string, args ...any) {
	l.out.Warnf(format, args...)
}

func (l *logger) infoOncef(format string, args ...any) {
	if l.isNew(fmt.Sprintf(format, args...)) {
		l.infof(format, args...)
	}
}

func (l *logger) warnOncef(format string, args ...any) {
	if l.isNew(fmt.Sprintf(format, args...)) {
		l.warnf(format, args...)
	}
}

func (l *logger) isNew(line string) bool {
	repeated := l.seen[line]
	l.seen[line] = true
	return !repeated
}
