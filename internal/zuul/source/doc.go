// Package source reads a ZuulTenantConfig's spec as the input of the generator,
// in the same way for the Job, for a scheduler that starts, and for the command line.
package source
