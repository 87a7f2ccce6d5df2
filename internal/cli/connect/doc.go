// Package connect opens a cluster for a command of `inlay`.
package connect
