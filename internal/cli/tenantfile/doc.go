// Package tenantfile does the work of the config-update commands that need no cluster: generate, check and first-file.
package tenantfile
