// Package manifest reads the Kubernetes objects that a command is given with -f, and remembers where each came from.
package manifest
