// Package reloader is the sidecar that changes files in a running pod. It puts the revisions that the pod's record
// names in place, tells the program, and puts the earlier ones back if the program refuses them.
// It runs in the program's image and as its user. Package reload describes how the controller drives it.
package reloader
