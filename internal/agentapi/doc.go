// Package agentapi is what passes between inlay-agent and those who start or call it:
// its commands and their arguments, its replies, and the files that it finds in its pod.
//
// An agent lives as long as its pod, so it may be older than the Job that calls it.
// Commands and fields may be added here, but never changed. The package imports only
// the standard library, which keeps the agent small.
package agentapi
