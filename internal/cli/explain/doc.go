// Package explain answers questions about schemas: what an option is and how to set it, and what an upgrade changes.
package explain
