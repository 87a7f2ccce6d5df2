// Package text has small helpers for text: decoding a file as an editor saved it, shortening a message,
// and finding the name that a misspelt one was meant to be.
package text
