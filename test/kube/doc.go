// Package kube is an administrator's view of a test cluster, the same for the bare API server and the real node.
package kube
