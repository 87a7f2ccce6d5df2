// Package docs runs the examples in the manual.
//
// Each console block is run by bash, in a directory that holds copies of manifests/ and charts/.
// A page's blocks share one directory, and a block opened with title="NAME" is first written to that file.
//
// A line that starts with "$ " is a command, which a backslash, a pipe or a here-document continues. The other lines
// are what it prints, on stdout and stderr, and a line "..." stands for any lines. A command must fail if, and only
// if, it is shown with a line that starts with "error:".
//
// Examples that need a cluster go in sh blocks, which are not run.
package docs
