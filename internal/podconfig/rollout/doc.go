// Package rollout decides how a change reaches running pods: checks first, then one workload, then the rest,
// and back again if it does harm.
//
// Plan is a pure function of what was observed. The controller carries its decision out, and `inlay diff`,
// `inlay status` and `inlay rollout status` report it.
package rollout
