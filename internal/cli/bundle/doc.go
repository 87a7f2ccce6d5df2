// Package bundle treats the documents given with -f as a small cluster, so that the webhook's own planning
// and rendering can run on them, with no cluster or on top of one.
package bundle
