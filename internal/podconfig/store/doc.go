// Package store writes what Inlay keeps in the cluster, and deletes it again: rendered files, the versions
// of configs, the state of workloads, and the logs of containers that failed.
package store
