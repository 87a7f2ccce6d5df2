// Package leader runs the controllers on one replica at a time.
//
// controller-runtime's own election ends the process when the lease is lost, which a stall of etcd is enough
// to cause. Every replica also serves the webhooks, so here it only stops leading, and campaigns again.
package leader
