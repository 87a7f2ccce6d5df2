// Package shell follows what a container's command would do, and runs none of it.
//
// It is an abstract interpreter. Text that is known only at run time is a placeholder from package evidence.
// A branch whose condition is known is taken or skipped; any other is followed both ways, and the results are merged.
package shell
