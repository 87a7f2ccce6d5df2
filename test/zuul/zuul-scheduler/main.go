package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/inlay-k8s/inlay/test/zuul"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	name, _ := os.Hostname()
	scheduler := zuul.Scheduler{
		Name: name, Log: os.Stderr,
		TenantFile: os.Getenv("TENANT_CONFIG"), Socket: os.Getenv("COMMAND_SOCKET"), Cluster: os.Getenv("ZUUL_CLUSTER"),
	}
	if len(os.Args) > 1 && os.Args[1] == "print-stored" {
		return scheduler.PrintStored(context.Background(), os.Stdout)
	}
	if len(os.Args) > 1 {
		return scheduler.Send(os.Args[1])
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	return scheduler.Run(ctx)
}
