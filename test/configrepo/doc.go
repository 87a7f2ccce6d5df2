// Package configrepo makes config repositories and tenant files of any size, for tests and benchmarks.
// The same arguments give the same bytes.
package configrepo
