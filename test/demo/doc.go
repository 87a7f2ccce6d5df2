// Demo shows Inlay's three jobs against a real API server on loopback, and then removes all that it made.
// It needs neither root nor a container runtime.
package main
