// Package offline does the work of the commands that read manifests and need no cluster: render and inject.
package offline
