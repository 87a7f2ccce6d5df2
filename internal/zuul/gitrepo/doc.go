// Package gitrepo fetches one commit of a git repository into memory, over HTTPS or SSH,
// and shows it as a file system that no symbolic link leads out of.
package gitrepo
