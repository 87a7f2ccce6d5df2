// Command etcd is the etcd that today's clusters run. Debian and conda-forge have only 3.4, on which the API
// server reads lists in another way. It is a module of its own to keep its weight out of Inlay's.
package main
