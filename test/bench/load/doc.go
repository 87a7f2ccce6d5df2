// Package load sends a mutating webhook the reviews that an API server would, and checks every reply.
package load
