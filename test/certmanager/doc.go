// Command certmanager runs cert-manager's real controllers against the cluster in $KUBECONFIG,
// for tests that can pull no image. It is a module of its own to keep their weight out of Inlay's.
package main
