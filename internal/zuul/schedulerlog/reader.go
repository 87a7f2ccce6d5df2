package schedulerlog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// quietAfterLine is how long to wait for the rest of what Zuul logs in one go.
	quietAfterLine = 500 * time.Millisecond
	// quietAfterException is how long an exception without a traceback may be followed by success.
	quietAfterException = 5 * time.Second
)

const (
	completePrefix = "Reconfiguration complete (smart:"
	noTenantList   = "the log does not say which tenants smart-reconfigure reloaded"
)

var (
	beginning    = regexp.MustCompile(`^Reconfiguration beginning \(smart=(True|False)(?:, tenants=(.*))?\)$`)
	configErrors = regexp.MustCompile(`^\d+ errors detected during .+ tenant configuration loading$`)
	quotedName   = regexp.MustCompile(`'([^']*)'`)
)

// Outcome is how a command ended.
type Outcome int

// The outcomes.
const (
	// Undecided means that the log does not say yet.
	Undecided Outcome = iota
	// Loaded means that Zuul loaded the file.
	Loaded
	// Failed means that Zuul raised an exception on the file, which it may have stored first.
	Failed
	// NeedsFull means that nothing is wrong with the file, but only a full reconfiguration can show that it is loaded.
	NeedsFull
)

// Verdict is what the log says of a command.
type Verdict struct {
	Outcome Outcome
	// Reason explains an outcome other than Loaded.
	Reason string
	// Traceback is the end of the exception, for Failed.
	Traceback []string
}

// Reader finds the outcome of one command. It must be given the lines from the moment when the file was in place.
// Zuul's lines name no caller, but every reconfiguration that begins after that moment reads the file,
// whoever asked for it.
type Reader struct {
	// Full is true if the command was full-reconfigure.
	Full bool
	// Tenants are those that a smart reconfiguration must reload or remove.
	Tenants []string

	verdict Verdict
	// logsInfo is true once the scheduler has logged anything at INFO.
	logsInfo bool
	// current is the last reconfiguration to begin, or the one that a log above INFO does not show beginning.
	current reconfiguration
	// lastLine is when the last line about it was read.
	lastLine time.Time
}

// reconfiguration is what the log has said of one reconfiguration.
type reconfiguration struct {
	phase phase
	smart bool
	// partial is true for tenant-reconfigure, which reloads only the tenants that it names.
	partial bool
	// source is the tenant file that it read.
	source string
	// returned is true once the thread that submitted it has stopped waiting, as it does after a failure too.
	returned bool
	// exception is the last one in the main loop during it.
	exception *traceback
	// mergerFailures counts the branches whose configuration no merger delivered.
	mergerFailures int
	// configErrors are Zuul's warnings about errors that it loaded a tenant in spite of.
	configErrors []string
	// reloaded are the tenants that a smart reconfiguration reloaded or removed.
	reloaded []string
}

type phase int

const (
	notBegun phase = iota
	running
	// awaitingTenants is between the end of a smart reconfiguration and its list of tenants.
	awaitingTenants
	ended
)

// Verdict returns what the log has shown so far.
func (r *Reader) Verdict() Verdict { return r.verdict }

// Began reports whether any reconfiguration has begun.
func (r *Reader) Began() bool { return r.current.phase != notBegun }

// Running reports whether a reconfiguration has begun and not ended.
func (r *Reader) Running() bool { return r.current.phase == running }

// LogsInfo reports whether the scheduler was seen to log at INFO, the level of its lines about reconfigurations.
func (r *Reader) LogsInfo() bool { return r.logsInfo }

// Source returns the path of the tenant file that Zuul read, or "" if the log does not say.
func (r *Reader) Source() string { return r.current.source }

// MergerFailures counts the branches whose configuration no merger delivered. Zuul loads their tenants without it,
// and reports success.
func (r *Reader) MergerFailures() int { return r.current.mergerFailures }

// ConfigErrors returns Zuul's warnings that count the errors in a tenant's configuration.
func (r *Reader) ConfigErrors() []string { return r.current.configErrors }

// Reloaded returns the tenants that a smart reconfiguration reloaded or removed.
func (r *Reader) Reloaded() []string { return r.current.reloaded }

// mayBeRunning is Running for a log at any level. One above INFO shows no beginning.
func (r *Reader) mayBeRunning() bool { return r.Running() || !r.logsInfo }

// Read takes the next line of the log, which arrived at now.
func (r *Reader) Read(line string, now time.Time) {
	if r.verdict.Outcome != Undecided {
		return
	}
	e := parseEntry(line)
	// Zuul's formatter repeats the level and logger on each line of a traceback. Python's own does not.
	continuesTraceback := e.logger == "" || e.logger == schedulerLogger && e.level == "ERROR"
	if r.current.exception != nil && !continuesTraceback {
		r.current.exception.open = false
	}
	switch e.logger {
	case loaderLogger:
		r.readLoader(e)
	case parserLogger:
		if e.is("ERROR", "Error processing cat job") && r.mayBeRunning() {
			r.current.mergerFailures++
		}
	case schedulerLogger, "":
		if r.readScheduler(e) {
			r.lastLine = now
		}
	}
}

func (r *Reader) readLoader(e entry) {
	source, found := strings.CutPrefix(e.message, "Loading configuration from ")
	if found && r.Running() && r.current.source == "" {
		r.current.source = source
	}
	if e.level == "WARNING" && configErrors.MatchString(e.message) && r.mayBeRunning() {
		r.current.configErrors = append(r.current.configErrors, e.message)
	}
}

// readScheduler reports whether the entry was about a reconfiguration.
func (r *Reader) readScheduler(e entry) bool {
	if e.level == "INFO" && !r.logsInfo {
		// This log will show the command beginning, so what it has said so far was about something else.
		r.logsInfo, r.current = true, reconfiguration{}
	}
	exception := r.current.exception
	switch {
	case e.level == "INFO" && beginning.MatchString(e.message):
		r.begin(e.message)
	case e.is("INFO", "Reconfigured tenants: ") && r.current.phase == awaitingTenants:
		r.checkTenants(e.message)
	case !r.mayBeRunning():
		return false
	case e.is("INFO", completePrefix):
		r.complete()
	case e.level == "DEBUG" && e.message == "Reconfiguration complete":
		r.current.returned = true
	case e.is("ERROR", "Exception in run handler") && (exception == nil || !exception.inReconfigure):
		r.current.exception = &traceback{lines: []string{e.message}, open: true}
	case e.is("ERROR", "Exception in run handler"):
		exception.open = false
		return false
	case exception != nil && exception.open && e.message != "":
		exception.add(e.message)
	default:
		return false
	}
	return true
}

func (r *Reader) begin(message string) {
	switch {
	case r.Running() && r.current.exception != nil:
		r.fail() // reconfigurations run one at a time, so the one before has ended without success
	case r.current.phase == awaitingTenants:
		r.verdict = Verdict{Outcome: NeedsFull, Reason: noTenantList}
	default:
		match := beginning.FindStringSubmatch(message)
		smart, tenants := match[1], match[2]
		r.current = reconfiguration{phase: running, smart: smart == "True", partial: tenants != "" && tenants != "None"}
	}
}

func (r *Reader) complete() {
	r.current.phase, r.current.exception = ended, nil
	switch {
	case r.current.partial && !r.Full:
		reason := "someone reconfigured single tenants, after which a smart-reconfigure skips the others' changes"
		r.verdict = Verdict{Outcome: NeedsFull, Reason: reason}
	case r.current.partial, r.current.smart && r.Full:
		// This one was someone else's, and did less than the command will.
	case r.current.smart:
		r.current.phase = awaitingTenants
	default:
		r.verdict = Verdict{Outcome: Loaded}
	}
}

// checkTenants catches the success that Zuul reports for a file that it had stored and never loaded.
func (r *Reader) checkTenants(list string) {
	for _, match := range quotedName.FindAllStringSubmatch(list, -1) {
		r.current.reloaded = append(r.current.reloaded, match[1])
	}
	for _, tenant := range r.Tenants {
		if !slices.Contains(r.current.reloaded, tenant) {
			reason := fmt.Sprintf("smart-reconfigure passed over tenant %q, which has changed", tenant)
			r.verdict = Verdict{Outcome: NeedsFull, Reason: reason}
			return
		}
	}
	r.verdict = Verdict{Outcome: Loaded}
}

// Idle tells the reader that no line has arrived up to now. Zuul marks the end of neither a traceback nor a failed
// reconfiguration, so those are decided by a pause. With final set, no more lines will be read.
func (r *Reader) Idle(now time.Time, final bool) {
	quiet := now.Sub(r.lastLine)
	exception := r.current.exception
	switch {
	case r.verdict.Outcome != Undecided:
	case r.current.phase == awaitingTenants && quiet > quietAfterException:
		r.verdict = Verdict{Outcome: NeedsFull, Reason: noTenantList}
	case exception == nil:
	case !r.Running() && !exception.inReconfigure:
		// With no line for the beginning, only the frames tie an exception to a reconfiguration.
	case final,
		(exception.inReconfigure || r.current.returned) && quiet > quietAfterLine,
		!exception.hasFrames && quiet > quietAfterException:
		r.fail()
	}
}

func (r *Reader) fail() {
	exception := r.current.exception
	r.verdict = Verdict{Outcome: Failed, Reason: exception.cause(), Traceback: exception.lines}
}
