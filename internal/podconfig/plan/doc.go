// Package plan decides what a pod gets from the configs of its namespace: which files, from which inputs,
// go where, and which mounts, variables, arguments and containers. It turns that into a JSON patch.
//
// The work has three steps. [Compile] prepares a config once. [New] plans one pod: it chooses the configs,
// and finds each file's layers and base. The caller then renders the files and names their revisions,
// and [Plan.Patch] adds the volumes and init containers that deliver them.
//
// The package does no I/O. A pod that was injected before is planned as it was before that injection, which its
// [Record] describes. The same plan therefore comes out, and the patch holds only what differs.
package plan
