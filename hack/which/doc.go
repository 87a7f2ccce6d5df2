// Command which prints the path of helm, kubectl, kube-apiserver or etcd, fetching it if need be.
package main
