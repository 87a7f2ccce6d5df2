// Package script follows scripts in Python, Ruby and other languages that are not shell.
//
// It has no grammar for any of them. It splits code into lines of tokens, leaving comments out; follows strings
// through variables, concatenation and the script's own functions; and classifies a call by its name.
// It decides only the branches that depend on Kratix's workflow type and action, and follows all others.
package script
