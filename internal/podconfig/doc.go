// Package podconfig has the two types that every part of the PodConfig product shares: the key of a config,
// and a finding about one. The packages below it do the work, in the order that docs/architecture.md gives.
package podconfig
