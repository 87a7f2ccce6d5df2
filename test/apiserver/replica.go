package apiserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/inlay-k8s/inlay/test/kube"
)

// Replica is one inlay serve. It keeps its ports and its log when it is stopped and started again.
type Replica struct {
	// URL is the webhook server's, with no path.
	URL        string
	MetricsURL string

	address  string
	readyURL string
	binary   string
	args     []string
	env      []string
	log      string

	serving atomic.Bool
	cmd     *exec.Cmd
	exited  chan struct{}
}

func newReplica(binary string, args, env []string, log string) (*Replica, error) {
	var addresses [3]*net.TCPAddr
	for i := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses[i] = listener.Addr().(*net.TCPAddr)
	}
	webhook, metrics, health := addresses[0], addresses[1].String(), addresses[2].String()
	return &Replica{
		URL:        "https://" + webhook.String(),
		MetricsURL: "http://" + metrics + "/metrics",
		address:    webhook.String(),
		readyURL:   "http://" + health + "/readyz",
		binary:     binary,
		env:        env,
		log:        log,
		args: slices.Concat(args,
			[]string{"--port", strconv.Itoa(webhook.Port), "--metrics-address", metrics, "--health-address", health}),
	}, nil
}

// Start runs the replica, unless it runs already, and waits until it is ready.
func (r *Replica) Start(ctx context.Context) error {
	if r.cmd != nil {
		return nil
	}
	log, err := os.OpenFile(r.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(r.binary, r.args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = r.env, log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	exited := make(chan struct{})
	r.cmd, r.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // Stop reads the exit code.
		cancel()
		close(exited)
	}()
	err = kube.Poll(ctx, func() error {
		_, err := kube.Get(ctx, r.readyURL)
		return err
	})
	if err != nil {
		return fmt.Errorf("inlay serve did not become ready: %w\n%s", err, r.Logs())
	}
	r.serving.Store(true)
	return nil
}

// PID returns the process id of a running replica.
func (r *Replica) PID() int { return r.cmd.Process.Pid }

// Stop ends the replica as the kubelet would. It is an error if that takes a kill, or if the exit code is not 0,
// which is also how the race detector reports.
func (r *Replica) Stop() error {
	if r.cmd == nil {
		return nil
	}
	cmd := r.cmd
	defer time.AfterFunc(kube.Timeout, func() { _ = cmd.Process.Kill() }).Stop()
	r.end(syscall.SIGTERM)
	if !cmd.ProcessState.Success() {
		return errors.New("inlay serve ended with " + cmd.ProcessState.String() + "\n" + r.lastLogs())
	}
	return nil
}

// Kill ends the replica with no warning.
func (r *Replica) Kill() {
	if r.cmd != nil {
		r.end(syscall.SIGKILL)
	}
}

func (r *Replica) end(signal os.Signal) {
	r.serving.Store(false)
	_ = r.cmd.Process.Signal(signal) // It may have ended by itself.
	<-r.exited
	r.cmd = nil
}

// Logs returns all that the replica has logged.
func (r *Replica) Logs() string {
	logs, _ := os.ReadFile(r.log) // There is none before the first start.
	return string(logs)
}

// lastLogs is the log from the first race report on, or else its end.
func (r *Replica) lastLogs() string {
	logs := r.Logs()
	if race := strings.Index(logs, "WARNING: DATA RACE"); race >= 0 {
		return logs[race:min(len(logs), race+8000)]
	}
	return logs[max(0, len(logs)-8000):]
}
