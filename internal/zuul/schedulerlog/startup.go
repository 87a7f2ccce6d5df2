package schedulerlog

import "io"

// Origin is where a scheduler got the tenants that it runs.
type Origin int

// The origins.
const (
	// OriginUnknown means that the log does not say: it was rotated, is not at INFO, or has only just begun.
	OriginUnknown Origin = iota
	// OriginZooKeeper means that the scheduler started from Zuul's stored copy, and has not read its file.
	OriginZooKeeper
	// OriginFile means that the scheduler read its file, at its start or in a reconfiguration.
	OriginFile
)

// ReadOrigin reads a scheduler's log from its start.
func ReadOrigin(log io.Reader) Origin {
	origin := OriginUnknown
	for line := range wholeLines(log) {
		e := parseEntry(line)
		switch {
		case e.logger != schedulerLogger:
		case e.is("INFO", "Creating initial system config"), e.is("INFO", completePrefix):
			return OriginFile
		case e.is("INFO", "Using system config from Zookeeper"):
			origin = OriginZooKeeper
		}
	}
	return origin
}
