// Package reload is the protocol between the controller and the sidecar that changes files in a running pod.
//
// The sidecar has no token and no port. The kubelet keeps one volume up to date for it, which holds the pod's record
// and revisions by name: the one that the pod started with, and those in the pod's optional live Secret.
// The controller adds a revision to that Secret, and then names it as a file's next one in the record of one pod.
// The sidecar puts it in place, tells the program, and prints a [Report]. The controller reads that from the log.
package reload
