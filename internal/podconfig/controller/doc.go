// Package controller carries out what package rollout decides, and reports it. It also stores versions,
// labels namespaces and deletes what is no longer used.
//
// It works on a whole namespace at a time, because a pod's files come from all the configs that select it.
// The namespaces that ClusterPodConfigs reach are planned all together, so that each of those has one rollout.
// Admission never waits for it.
package controller
