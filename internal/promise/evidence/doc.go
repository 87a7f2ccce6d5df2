// Package evidence is the vocabulary that the analyses of shell, scripts and images share:
// which paths matter, the files that a container sees, and what its code was seen to do.
package evidence
