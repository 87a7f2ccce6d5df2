// Package cli holds what the inlay and config-update commands share: running a command tree,
// common flags, and writing to a terminal.
//
// Results go to stdout and messages to stderr. Exit 0 is success, warnings included; 1 is refused or failed; 2 is wrong
// usage.
package cli
