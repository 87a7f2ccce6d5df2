// Package chart tests what charts/inlay renders, with no cluster.
package chart
