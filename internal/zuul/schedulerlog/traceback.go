package schedulerlog

import "strings"

const maxTracebackLines = 40

// traceback is an exception that the scheduler's main loop logged.
type traceback struct {
	// lines are its last maxTracebackLines lines. There is at least one.
	lines []string
	// open is true until the log goes on to something else.
	open bool
	// hasFrames is true if it names any function.
	hasFrames bool
	// inReconfigure is true if it names a function that reconfigures. The loop logs unrelated exceptions too.
	inReconfigure bool
}

func (t *traceback) add(line string) {
	t.lines = append(t.lines[max(0, len(t.lines)-maxTracebackLines+1):], line)
	if strings.Contains(line, `File "`) {
		t.hasFrames = true
	}
	if strings.Contains(line, "_doReconfigureEvent") || strings.Contains(line, "process_reconfigure_queue") {
		t.inReconfigure = true
	}
}

// cause returns the exception's own line, which Python puts after the last frame and that frame's source.
func (t *traceback) cause() string {
	cause := t.lines[len(t.lines)-1]
	frameIndent := -1
	for _, line := range t.lines {
		text := strings.TrimLeft(line, " ")
		indent := len(line) - len(text)
		if strings.HasPrefix(text, `File "`) {
			frameIndent = indent
		} else if text != "" && indent < frameIndent {
			cause, frameIndent = text, -1
		}
	}
	return cause
}
