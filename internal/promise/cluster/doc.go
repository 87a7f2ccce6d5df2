// Package cluster reads what pipelines name from an API server, and audits the Promises that are installed there.
package cluster
