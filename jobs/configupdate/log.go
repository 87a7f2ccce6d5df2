package configupdate

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

const (
	// quietAfterLine is how long to wait for the rest of what Zuul logs in one go.
	quietAfterLine = 500 * time.Millisecond
	// quietAfterException is how long an exception without a traceback may be followed by success.
	quietAfterException = 5 * time.Second

	maxTracebackLines = 40
)

var (
	// logRecord finds the first level and logger of a line, whatever a log format puts before them.
	logRecord = regexp.MustCompile(`\b(DEBUG|INFO|WARNING|ERROR|CRITICAL) +([\w.]+): ?(?:\[e: \w+\] )?(.*)`)
	beginning = regexp.MustCompile(`^Reconfiguration beginning \(smart=(True|False)(?:, tenants=(.*))?\)$`)
)

var errNoTenantList = &againError{"the log does not say which tenants smart-reconfigure reloaded"}

// logReader tells the outcome of a command from the scheduler's log. It must be given the lines
// from when the file was in place. Zuul's lines name no caller, but every reconfiguration
// that begins after that moment reads our file, whoever asked for it.
type logReader struct {
	command command

	decided bool
	verdict error
	// speaks is true once the scheduler has logged anything at INFO, as it would a reconfiguration.
	speaks bool
	// began is true once any reconfiguration has begun, and running while one has not ended.
	began, running bool

	// These describe the last reconfiguration to begin.
	smart, partial bool
	// source is the tenant file that it read, if the log says.
	source string
	// completed is true between a smart one's end and its list of tenants.
	completed bool
	// ended is true if the command's thread woke although no success was logged.
	ended bool

	// traceback is that of the last exception in the run handler during it.
	traceback   []string
	inTraceback bool
	// framed is true if the traceback names any function, and ours if it names the reconfiguration's.
	framed, ours bool
	// last is when the last line that mattered was read.
	last time.Time
}

func (l *logReader) read(line string, now time.Time) {
	level, message := "", line
	if m := logRecord.FindStringSubmatch(line); m != nil {
		level, message = m[1], m[3]
		// Zuul's formatter repeats the level and logger on each line of a traceback. Python's own does not.
		l.inTraceback = l.inTraceback && level == "ERROR" && m[2] == "zuul.Scheduler"
		if source, ok := strings.CutPrefix(message, "Loading configuration from "); ok && m[2] == "zuul.ConfigLoader" && l.running && l.source == "" {
			l.source = source
		}
		if m[2] != "zuul.Scheduler" {
			return
		}
		l.speaks = l.speaks || level == "INFO"
	}
	switch {
	case l.decided:
		return
	case level == "INFO" && beginning.MatchString(message):
		l.begin(beginning.FindStringSubmatch(message))
	case level == "INFO" && l.completed && strings.HasPrefix(message, "Reconfigured tenants: "):
		l.checkTenants(message)
	case !l.running:
		return
	case level == "INFO" && strings.HasPrefix(message, "Reconfiguration complete (smart:"):
		l.complete()
	case level == "DEBUG" && message == "Reconfiguration complete":
		l.ended = true // the command's thread says this whether it worked or not
	case level == "ERROR" && strings.HasPrefix(message, "Exception in run handler") && !l.ours:
		l.traceback, l.inTraceback, l.framed = []string{message}, true, false
	case l.inTraceback && message != "":
		l.traceback = append(l.traceback[max(0, len(l.traceback)-maxTracebackLines+1):], message)
		l.framed = l.framed || strings.Contains(message, `File "`)
		l.ours = l.ours || strings.Contains(message, "_doReconfigureEvent") || strings.Contains(message, "process_reconfigure_queue")
	default:
		return
	}
	l.last = now
}

func (l *logReader) begin(match []string) {
	switch {
	case l.running && l.traceback != nil:
		l.fail() // they run one at a time, so the one before has ended without success
	case l.completed:
		l.decide(errNoTenantList)
	default:
		*l = logReader{command: l.command, speaks: true, began: true, running: true, smart: match[1] == "True", partial: match[2] != "" && match[2] != "None"}
	}
}

func (l *logReader) complete() {
	l.running, l.traceback = false, nil
	switch {
	case l.partial && !l.command.full:
		l.decide(&againError{"someone reconfigured single tenants, after which a smart-reconfigure skips the others' changes"})
	case l.partial, l.smart && l.command.full:
		// It was someone else's, and did less than ours will.
	case l.smart:
		l.completed = true
	default:
		l.decide(nil)
	}
}

// checkTenants catches the success that Zuul reports for a file that it had stored and never loaded.
func (l *logReader) checkTenants(list string) {
	for _, tenant := range l.command.tenants {
		if !strings.Contains(list, "'"+tenant+"'") {
			l.decide(&againError{fmt.Sprintf("smart-reconfigure passed over tenant %q, which has changed", tenant)})
			return
		}
	}
	l.decide(nil)
}

// settle decides what a pause in the log means. With late set, no more lines will be read.
func (l *logReader) settle(now time.Time, late bool) {
	quiet := now.Sub(l.last)
	switch {
	case l.completed && quiet > quietAfterException:
		l.decide(errNoTenantList)
	case !l.running || l.traceback == nil:
	case late, (l.ours || l.ended) && quiet > quietAfterLine, !l.framed && quiet > quietAfterException:
		l.fail()
	}
}

// fail takes the cause from the traceback: Python puts it after the last frame and that frame's source.
func (l *logReader) fail() {
	cause, frameIndent := l.traceback[len(l.traceback)-1], -1
	for _, line := range l.traceback {
		text := strings.TrimLeft(line, " ")
		indent := len(line) - len(text)
		if strings.HasPrefix(text, `File "`) {
			frameIndent = indent
		} else if text != "" && indent < frameIndent {
			cause, frameIndent = text, -1
		}
	}
	l.decide(&loadError{cause})
}

func (l *logReader) decide(verdict error) { l.decided, l.verdict = true, verdict }
