// Package sidecar says what a Zuul scheduler pod needs in order to hold inlay-agent:
// a native sidecar for a pod that is being created, or an ephemeral container for one
// that already runs. It does no I/O.
package sidecar
