// Package observe compares running pods with what they would get if they were created now, and hands the
// result to package rollout. The controller, the validation of configs and the commands all see pods through it.
package observe
