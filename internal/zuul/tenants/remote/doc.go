// Package remote reaches the Software Factory deployments that hold remote tenants. Their operators are
// not ours, so every wait and every reply is bounded.
package remote
