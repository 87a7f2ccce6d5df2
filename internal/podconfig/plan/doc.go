// Package plan decides what a pod gets from the configs of its namespace: which files, from which
// inputs, go where, and which mounts, variables and containers. It turns that into a JSON patch.
//
// It does no I/O. A pod that was injected before is planned as it was before that injection, which its
// record describes. The same plan therefore comes out, and the patch holds only what differs.
package plan
