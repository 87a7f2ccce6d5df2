// Package format reads and writes configuration files as the programs that use them do. It knows
// the syntax of each format, and nothing of PodConfigs, layers or schemas.
//
// The line-based formats are the rows of dialects.go, and share one parser and one editor, File.
// YAML, JSON and TOML are in the package tree.
package format
