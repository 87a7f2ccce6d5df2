// Package readers asks real programs what they read from a configuration file. Each reader takes files, and
// returns for each the options whose names start with Prefix, or nil if the program rejects the file.
package readers
