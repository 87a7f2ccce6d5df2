// Package inputs reads what plans and rollouts depend on: configs and their versions, Secrets, schemas, nodes,
// workloads and pods.
//
// Each kind is read through a Lister, which answers either from a watch or from the API server itself.
// Only the fields that Inlay reads are kept, and a Secret's or ConfigMap's data only once a plan has asked for it.
package inputs
