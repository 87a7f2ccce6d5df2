package schedulerlog

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// The first six are as a real scheduler wrote them.
const (
	begin    = "2027-01-02 09:21:12,192 INFO zuul.Scheduler: Reconfiguration beginning (smart=True, tenants=None)\n"
	complete = "2027-01-02 09:21:15,752 INFO zuul.Scheduler: " +
		"Reconfiguration complete (smart: True, tenants: None, duration: 3.56 seconds)\n"
	reloadedA = "2027-01-02 09:21:15,752 INFO zuul.Scheduler: Reconfigured tenants: ['a']\n"
	debugDone = "2027-01-02 09:21:15,753 DEBUG zuul.Scheduler: " +
		"[e: 5d43403e2aa64703a8b29dec2717bb1b] Reconfiguration complete\n"
	exception = "2027-01-02 09:21:25,049 ERROR zuul.Scheduler: Exception in run handler:\n"
	success   = begin + complete + reloadedA + debugDone

	ourFrames = `Traceback (most recent call last):
  File "scheduler.py", line 1, in _doReconfigureEvent
    load()
Exception: twice
in two lines
`
	otherFrames = `Traceback (most recent call last):
  File "scheduler.py", line 1, in process_pipelines
    run()
KeyError: 1
`
)

// readAll gives a log, and then a long pause, to the Reader of a command that must reload tenant "a".
func readAll(log string, full bool) *Reader {
	reader := &Reader{Full: full, Tenants: []string{"a"}}
	now := time.Now()
	for line := range strings.SplitSeq(log, "\n") {
		reader.Read(line, now)
	}
	reader.Idle(now.Add(time.Minute), false)
	return reader
}

func TestVerdicts(t *testing.T) {
	full := strings.NewReplacer("True", "False").Replace(begin + complete)
	single := strings.ReplaceAll(full, "None", "['b']")
	var prefixed strings.Builder
	for line := range strings.Lines(ourFrames) {
		prefixed.WriteString("2027-01-02 09:21:25,049 ERROR zuul.Scheduler:   " + line)
	}
	for name, c := range map[string]struct {
		log  string
		full bool
		want string
	}{
		"failure at WARN":             {exception + ourFrames, false, "failed: Exception: twice"},
		"unrelated exception at WARN": {exception + otherFrames + exception, false, "undecided"},
		"failure among others at WARN": {
			exception + otherFrames + exception + ourFrames + exception + otherFrames,
			false,
			"failed: Exception: twice",
		},
		"an earlier failure at INFO": {reloadedA + exception + ourFrames, false, "undecided"},
		"success":                    {success, false, "loaded"},
		"full success":               {full, true, "loaded"},
		"padded levels":              {strings.ReplaceAll(success, " INFO", "    INFO"), false, "loaded"},
		"event IDs": {
			strings.ReplaceAll(success, "INFO zuul.Scheduler: ", "INFO zuul.Scheduler: [e: 5d43] "),
			false,
			"loaded",
		},
		"nothing":                       {"", false, "undecided"},
		"still running":                 {begin, false, "undecided"},
		"the end of an earlier one":     {complete + reloadedA + debugDone, false, "undecided"},
		"the failure of an earlier one": {exception + ourFrames + debugDone + success, false, "loaded"},
		"DEBUG alone is no success":     {begin + debugDone, false, "undecided"},
		"failure":                       {begin + exception + ourFrames + debugDone, false, "failed: Exception: twice"},
		"failure in Zuul's own format": {
			begin + debugDone + exception + prefixed.String(),
			false,
			"failed: Exception: twice",
		},
		"failure with no traceback":        {begin + exception, false, "failed: Exception in run handler:"},
		"failure, then a false success":    {begin + exception + ourFrames + success, false, "failed: Exception: twice"},
		"unknown frames, but it has ended": {begin + exception + otherFrames + debugDone, false, "failed: KeyError: 1"},
		"unrelated exception":              {begin + exception + otherFrames, false, "undecided"},
		"unrelated exception, and success": {begin + exception + otherFrames + complete + reloadedA, false, "loaded"},
		"another logger's exception": {
			begin + strings.Replace(exception, "Scheduler", "Merger", 1) + ourFrames,
			false,
			"undecided",
		},
		"quoted in another's message": {
			"2027-01-02 INFO zuul.Gerrit: comment " + begin + complete + reloadedA,
			false,
			"undecided",
		},
		"stored before, and never loaded": {strings.Replace(success, "'a'", "", 1), false, "again"},
		"no list of tenants":              {begin + complete + begin, false, "again"},
		"another tenant only":             {strings.Replace(success, "'a'", "'ab'", 1), false, "again"},
		"someone's smart before our full": {success, true, "undecided"},
		"someone's full does for smart":   {full, false, "loaded"},
		"someone's single tenant":         {single + success, false, "again"},
		"single tenant before our full":   {single + full, true, "loaded"},
	} {
		verdict := readAll(c.log, c.full).Verdict()
		got := map[Outcome]string{
			Undecided: "undecided", Loaded: "loaded", NeedsFull: "again", Failed: "failed: " + verdict.Reason,
		}[verdict.Outcome]
		if got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyThisReconfigurationsWarningsCount(t *testing.T) {
	const warnings = "2027-01-02 09:21:13,000 ERROR zuul.TenantParser: Error processing cat job\n" +
		"2027-01-02 09:21:13,000 ERROR zuul.TenantParser:   Traceback (most recent call last):\n" +
		"2027-01-02 09:21:14,000 WARNING zuul.ConfigLoader: 2 errors detected during a tenant configuration loading\n" +
		"2027-01-02 09:21:14,000 WARNING zuul.ConfigLoader: Zuul encountered a syntax error\n"
	for log, want := range map[string]int{
		begin + warnings + complete + reloadedA: 1,
		warnings:                                1,
		warnings + success:                      0,
		reloadedA + warnings:                    0,
	} {
		reader := readAll(log, false)
		if reader.MergerFailures() != want || len(reader.ConfigErrors()) != want {
			t.Errorf("%d failures and %q, want %d of each, in:\n%s", reader.MergerFailures(), reader.ConfigErrors(), want, log)
		}
	}
}

func TestOrigin(t *testing.T) {
	const (
		created = "2027-01-02 09:20:00,000 INFO zuul.Scheduler: Creating initial system config\n"
		stored  = "2027-01-02 09:20:00,000 INFO zuul.Scheduler: Using system config from Zookeeper\n"
	)
	for log, want := range map[string]Origin{
		"":      OriginUnknown,
		created: OriginFile,
		stored:  OriginZooKeeper,
		success: OriginFile,

		stored + success: OriginFile,
		stored + begin + exception + ourFrames + debugDone: OriginZooKeeper,
		"2027-01-02 INFO zuul.Gerrit: comment " + created:  OriginUnknown,
	} {
		if got := ReadOrigin(strings.NewReader(log)); got != want {
			t.Errorf("got %d, want %d, for:\n%s", got, want, log)
		}
	}
}

func TestCursorGivesEachLineOnce(t *testing.T) {
	start := time.Date(2027, 1, 2, 0, 0, 0, 500, time.UTC)
	line := func(nanoseconds int, text string) string {
		return fmt.Sprintf("%s %s\n", start.Add(time.Duration(nanoseconds)).Format(time.RFC3339Nano), text)
	}
	long := "c" + strings.Repeat("x", 2*maxLineLength)
	log := line(-1, "before") + line(1, "a") + line(2, "b") + line(2, long) + line(3, "d\r")
	cursor := Cursor{Time: start}
	var got []string
	for _, end := range []int{strings.Index(log, "cx") + 2, len(log), len(log)} {
		for line := range cursor.Lines(strings.NewReader(log[:end])) {
			got = append(got, strings.TrimRight(line, "x"))
		}
	}
	if !slices.Equal(got, []string{"a", "b", "c", "d"}) {
		t.Errorf("got %q", got)
	}
}

// FuzzLog checks that no log is taken for a success unless it has both of Zuul's lines.
func FuzzLog(f *testing.F) {
	for _, log := range []string{success, begin + exception + ourFrames + debugDone} {
		f.Add(strings.ReplaceAll(log, "2027-01-02 ", "2027-01-02T09:00:00Z "), false)
	}
	f.Fuzz(func(t *testing.T, log string, full bool) {
		reader := Reader{Full: full}
		for line := range new(Cursor).Lines(strings.NewReader(log)) {
			reader.Read(line, time.Time{})
		}
		reader.Idle(time.Now(), true)
		hasBoth := strings.Contains(log, "Reconfiguration beginning") && strings.Contains(log, "complete (smart:")
		if reader.Verdict().Outcome == Loaded && !hasBoth {
			t.Error("taken for a success")
		}
	})
}
