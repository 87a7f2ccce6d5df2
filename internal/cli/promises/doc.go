// Package promises does the work of inlay promise check and migrate, and prints the reports of check and audit.
// It needs no cluster.
package promises
