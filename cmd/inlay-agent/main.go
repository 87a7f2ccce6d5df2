// Command inlay-agent is the part of Inlay that runs inside users' pods.
// Inlay starts it and calls it; people have no need to.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/jobs/agent"
	"github.com/inlay-k8s/inlay/jobs/agent/place"
	"github.com/inlay-k8s/inlay/jobs/agent/reloader"
)

const usage = `inlay-agent runs inside pods that Inlay has changed. Inlay starts it and calls it.

Usage: inlay-agent place|reload|serve|idle|ready|stat|get|put|reconfigure [flags]

Example:
  kubectl exec zuul-scheduler-0 -c inlay-agent -- /inlay-agent stat --path=/var/lib/zuul/main.yaml
`

func main() {
	if len(os.Args) < 2 {
		fmt.Fprint(os.Stderr, usage)
		os.Exit(2)
	}
	// Catching these also keeps them from ending the process between opening Zuul's socket and writing to it.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1], os.Args[2:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "inlay-agent:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, command string, args []string) error {
	switch command {
	case "help", "-h", "--help":
		_, err := fmt.Print(usage)
		return err
	case "--version":
		// Package cli knows the version too, but would bring Kubernetes into the agent.
		info, ok := debug.ReadBuildInfo()
		if !ok {
			return errors.New("this build has no version")
		}
		_, err := fmt.Println("inlay-agent version", info.Main.Version)
		return err
	case "place":
		return place.Run(args)
	case "reload":
		return reloader.Main(ctx, args)
	default:
		req, err := agentapi.Parse(command, args)
		if err != nil {
			os.Exit(2)
		}
		return agent.InPod().Run(ctx, req)
	}
}
