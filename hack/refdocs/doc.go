// Refdocs writes docs/commands.md from the commands' own help, and docs/api.md from the CRDs.
package main
