// Package integration tests the real inlay serve against a real API server.
package integration
