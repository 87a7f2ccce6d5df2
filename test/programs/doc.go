// Package programs finds the programs that the tests, the demo and the benchmark run. It fetches
// those of other projects into the user's cache, and builds Inlay's own from the checkout.
package programs
