package main

import (
	"slices"
	"testing"
)

func TestClusterCommandsRefuseWrongUsage(t *testing.T) {
	for want, args := range map[string][]string{
		"--name is needed":        {"trigger"},
		"whole number of seconds": {"run", "--name=zuul", "--lease-duration=1500ms"},
		"must be above zero":      {"run", "--name=zuul", "--progress-interval=0s"},
	} {
		runOffline(t, "", slices.Concat(args, []string{"--kubeconfig=absent"})...).expect(t, 2, "", want)
	}
}
