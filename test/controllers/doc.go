// Package controllers tests the real inlay serve with a real API server and Kubernetes' own controllers,
// on stand-in nodes. It covers what needs many workloads or nodes, or a fault at a chosen moment.
package controllers
