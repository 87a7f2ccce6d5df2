// Package apiserver runs a real API server on loopback, and the real inlay serve against it with the
// chart's own flags, RBAC and webhook configurations. No kubelet runs, and none of Kubernetes' controllers.
package apiserver
