// Package must ends a test when a step that it depends on fails.
package must
