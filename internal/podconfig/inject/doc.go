// Package inject joins planning and rendering: it works out all that a pod gets, file contents included.
// It renders each file once for each version of its inputs, and does no I/O.
package inject
