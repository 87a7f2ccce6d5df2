// Package kubeconfig gives a command kubectl's flags for choosing a cluster, and completes names from that cluster.
// It is apart from package cli so that offline commands import no cluster client.
package kubeconfig
