// Package tenants turns a config repository into Zuul's tenant file, main.yaml, checks such a file, and
// tells how two of them differ. It does no I/O of its own: repositories come as an fs.FS, and other
// deployments through Remotes.
//
// The check matters because Zuul stores a file before it loads it. One that passes Zuul's own check
// and then fails to load stops every scheduler that restarts.
package tenants
