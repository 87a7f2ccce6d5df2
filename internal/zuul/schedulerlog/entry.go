package schedulerlog

import (
	"regexp"
	"strings"
)

// The loggers whose messages matter.
const (
	schedulerLogger = "zuul.Scheduler"
	loaderLogger    = "zuul.ConfigLoader"
	parserLogger    = "zuul.TenantParser"
)

// entryPattern finds the first level and logger of a line, whatever a log format puts before them.
var entryPattern = regexp.MustCompile(`\b(DEBUG|INFO|WARNING|ERROR|CRITICAL) +([\w.]+): ?(?:\[e: \w+\] )?(.*)`)

// entry is one line of the log. A line that continues a message has no level and no logger.
type entry struct {
	level, logger, message string
}

func parseEntry(line string) entry {
	match := entryPattern.FindStringSubmatch(line)
	if match == nil {
		return entry{message: line}
	}
	return entry{level: match[1], logger: match[2], message: match[3]}
}

// is reports whether the entry has this level, and a message that starts with prefix.
func (e entry) is(level, prefix string) bool {
	return e.level == level && strings.HasPrefix(e.message, prefix)
}
