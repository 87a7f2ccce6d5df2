// Package crd refuses, with no cluster, what the CRDs would have the API server refuse.
// Its rules are generated from them, without the descriptions and types that make them slow to read.
package crd
