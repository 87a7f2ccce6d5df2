// Package selftest checks that an install injects pods and refuses bad configs. It is what helm test runs.
package selftest
