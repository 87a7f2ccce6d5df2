// Package format reads and writes configuration files as the programs that use them do. It knows
// the syntax of each format, and nothing of PodConfigs, layers or schemas.
package format
