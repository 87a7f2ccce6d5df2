// Package rollouts does the work of the `inlay rollout` commands.
package rollouts
