// Package schedulerlog reads the log of a Zuul scheduler. Zuul's command socket gives no reply, so the log is the
// most direct evidence of how a reconfiguration ended, and of whether a scheduler read its file.
// The package does no I/O of its own.
package schedulerlog
