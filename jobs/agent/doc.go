// Package agent is what runs beside a Zuul scheduler. It provides the tenant file before
// the scheduler starts, and after that does what the config-update Job asks of it by exec.
// It has no Kubernetes client and listens on nothing.
package agent
