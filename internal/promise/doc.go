// Package promise checks whether a Kratix Promise's pipelines read its static dependencies,
// which Kratix stopped giving them in v0.67. It runs nothing, and reaches images, ConfigMaps
// and pull secrets only through the interfaces of Checker.
package promise
