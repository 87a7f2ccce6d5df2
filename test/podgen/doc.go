// Package podgen makes random pods and PodConfigs from a small stock of paths and names, so that they often collide.
package podgen
