package main

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/test/bench/load"
)

type loadCommand struct {
	podFile, caFile, serverName string
	clients, pid                int
	length                      time.Duration
	unchanged                   bool
}

func newLoadCommand() *cobra.Command {
	var l loadCommand
	cmd := &cobra.Command{
		Use:   "load URL --pod FILE",
		Short: "Send the benchmark's load to any mutating webhook",
		Long: `Load sends reviews of a pod's creation to a webhook, and prints its rate and latency.
Every reply must admit the pod, with a patch that applies and that adds a volume.`,
		Example: `  go run ./test/bench load https://localhost:9443/mutate --ca ca.crt --pod pod.json --pid 4242`,
		Args:    cobra.ExactArgs(1),
		RunE:    l.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&l.podFile, "pod", "", "`file` that holds the pod as JSON, with its namespace")
	flags.StringVar(&l.caFile, "ca", "", "`file` that holds the webhook's CA (default: the system's)")
	flags.StringVar(&l.serverName, "server-name", "", "`name` in the webhook's certificate (default: the URL's)")
	flags.IntVar(&l.clients, "clients", 4, "reviews under way at once")
	flags.IntVar(&l.pid, "pid", 0, "the webhook's process, to report its CPU and memory")
	flags.DurationVar(&l.length, "duration", 5*time.Second, "how long to go on")
	flags.BoolVar(&l.unchanged, "allow-unchanged", false, "accept replies that add no volume")
	return cmd
}

func (l *loadCommand) run(cmd *cobra.Command, args []string) error {
	if l.podFile == "" || l.clients < 1 {
		return cli.Usagef("give --pod, and at least one client")
	}
	pod, err := readPod(l.podFile)
	if err != nil {
		return err
	}
	config := &tls.Config{ServerName: l.serverName}
	if l.caFile != "" {
		config.RootCAs, err = cert.NewPool(l.caFile)
		if err != nil {
			return err
		}
	}
	target, err := load.NewTarget(args[0], config, pod, func(admitted *corev1.Pod) error {
		if !l.unchanged && len(admitted.Spec.Volumes) <= len(pod.Spec.Volumes) {
			return errors.New("the reply adds no volume; make the webhook select the pod, or give --allow-unchanged")
		}
		return nil
	})
	if err != nil {
		return err
	}
	clients, err := target.Connect(cmd.Context(), l.clients)
	if err != nil {
		return err
	}
	defer clients.Close()
	s, err := timeLoad(cmd.Context(), clients, l.pid, l.length)
	if err != nil {
		return err
	}

	header, cells := speedHeader[1:], s.cells()[1:]
	if l.pid != 0 {
		u, err := usageOf(l.pid)
		if err != nil {
			return err
		}
		header = append([]string{"Resident"}, speedHeader...)
		cells = append([]string{mebibytes(u.resident)}, s.cells()...)
	}
	r := report{out: cmd.OutOrStdout()}
	r.table(fmt.Sprintf("%d clients, reviews of %d bytes", l.clients, target.ReviewSize()), header...)
	r.line(cells...)
	return nil
}

func readPod(path string) (*corev1.Pod, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pod := new(corev1.Pod)
	if err := json.Unmarshal(text, pod); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return pod, nil
}
