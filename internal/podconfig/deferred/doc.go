// Package deferred stores the input of a render that has to wait for its base, which only the running pod can read.
// The webhook encodes the input as the file's revision, and inlay-render decodes it when the pod starts.
package deferred
