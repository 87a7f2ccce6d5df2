// Package setflag reads Helm's --set syntax, so that a value can be tried offline with the words that will install it.
package setflag
