// Package effective works out the value that a container's program gets for each option, and where it came from:
// a default, a base, a config, another file or a variable.
package effective
