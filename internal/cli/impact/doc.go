// Package impact works out what applying or deleting some manifests would do to a cluster's running pods.
// It only reads and makes dry runs, with the rights of the user that it reports to.
package impact
