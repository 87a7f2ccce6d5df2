package zuul

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

// Scheduler is one zuul-scheduler process.
type Scheduler struct {
	Name string
	// TenantFile and Socket are zuul.conf's tenant_config and command_socket.
	TenantFile, Socket string
	// Cluster is the address of a Cluster's Handler.
	Cluster string
	Log     io.Writer

	behaviour Behaviour
}

// Run serves commands, one at a time, until ctx ends. It fails at once if the stored file does not load.
func (s Scheduler) Run(ctx context.Context) error {
	file, _ := os.ReadFile(s.TenantFile)
	if err := s.post(ctx, "/behaviour", nil, &s.behaviour); err != nil {
		return err
	}
	var primed outcome
	if err := s.post(ctx, "/prime", file, &primed); err != nil {
		return err
	}
	if primed.FromZooKeeper {
		s.logf("INFO", "zuul.Scheduler", "Using system config from Zookeeper")
	} else {
		s.logf("INFO", "zuul.Scheduler", "Creating initial system config")
	}
	if primed.Error != "" {
		return errors.New("starting Zuul: " + primed.Error)
	}

	_ = os.Remove(s.Socket)
	listener, err := net.Listen("unix", s.Socket)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	s.logf("INFO", "zuul.Scheduler", "Config priming complete")
	for {
		conn, err := listener.Accept()
		if err != nil {
			return nil
		}
		line, err := bufio.NewReader(conn).ReadString('\n')
		conn.Close()
		if err != nil {
			// Zuul spins on the closed connection, and never runs another command.
			err := s.post(ctx, "/jam", nil, nil)
			<-ctx.Done()
			return err
		}
		if err := s.obey(ctx, strings.TrimSuffix(line, "\n")); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

// Send does what zuul-scheduler does when given a command: it neither waits nor learns the result.
func (s Scheduler) Send(command string) error {
	conn, err := net.Dial("unix", s.Socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = io.WriteString(conn, command+"\n")
	return err
}

// PrintStored does what the Job's Python script does in a real scheduler's container.
func (s Scheduler) PrintStored(ctx context.Context, out io.Writer) error {
	if err := s.post(ctx, "/behaviour", nil, &s.behaviour); err != nil {
		return err
	}
	if s.behaviour.NoPython {
		return errors.New("python3: executable file not found")
	}
	var items []json.RawMessage
	if err := s.post(ctx, "/stored", nil, &items); err != nil || items == nil {
		return err
	}
	return json.NewEncoder(out).Encode(items)
}

func (s Scheduler) obey(ctx context.Context, line string) error {
	if err := s.post(ctx, "/command/"+s.Name, []byte(line), &s.behaviour); err != nil {
		return err
	}
	smart, known := map[string]string{"smart-reconfigure": "True", "full-reconfigure": "False"}[line]
	if !known || s.behaviour.Deaf {
		return nil
	}

	s.makeNoise()
	start := time.Now()
	s.logf("INFO", "zuul.Scheduler", "Reconfiguration beginning (smart=%s, tenants=None)", smart)
	s.makeNoise()
	s.logf("INFO", "zuul.ConfigLoader", "Loading configuration from %s", s.TenantFile)
	file, _ := os.ReadFile(s.TenantFile)
	var result outcome
	if err := s.post(ctx, "/reconfigure/"+strings.TrimSuffix(line, "-reconfigure"), file, &result); err != nil {
		return err
	}
	if result.Error != "" {
		s.exception("zuul.Scheduler", "Exception in run handler:", "_doReconfigureEvent", result.Error)
	} else {
		s.logSuccess(result, smart, time.Since(start))
	}
	s.logf("DEBUG", "zuul.Scheduler", "[e: %032x] Reconfiguration complete", start.UnixNano())
	return nil
}

func (s Scheduler) logSuccess(result outcome, smart string, took time.Duration) {
	for range result.MergerFailures {
		s.exception("zuul.TenantParser", "Error processing cat job", "_processCatJob", "Cat job timed out")
	}
	for name, count := range result.ConfigErrors {
		s.logf("WARNING", "zuul.ConfigLoader", "%d errors detected during %s tenant configuration loading", count, name)
	}
	s.logf("INFO", "zuul.Scheduler", "Reconfiguration complete (smart: %s, tenants: None, duration: %.2f seconds)",
		smart, took.Seconds())
	if smart == "True" {
		for i, name := range result.Tenants {
			result.Tenants[i] = "'" + name + "'"
		}
		s.logf("INFO", "zuul.Scheduler", "Reconfigured tenants: [%s]", strings.Join(result.Tenants, ", "))
	}
}

func (s Scheduler) makeNoise() {
	if !s.behaviour.Noisy {
		return
	}
	s.exception("zuul.Scheduler", "Exception in run handler:", "process_tenant_trigger_queue", "the session expired")
	s.exception("zuul.GerritPoller", "Exception on Gerrit poll:", "_poll", "the connection was reset")
}

func (s Scheduler) exception(logger, message, function, cause string) {
	s.logf("ERROR", logger, "%s\nTraceback (most recent call last):\n"+
		"  File \"zuul/scheduler.py\", line 1, in %s\n    work()\nException: %s", message, function, cause)
}

func (s Scheduler) logf(level, logger, format string, args ...any) {
	belowWarning := level == "INFO" || level == "DEBUG"
	if s.behaviour.Silent || s.behaviour.LogWarnings && belowWarning {
		return
	}
	now := time.Now().Format("2006-01-02 15:04:05,000")
	fmt.Fprintf(s.Log, "%s %s %s: %s\n", now, level, logger, fmt.Sprintf(format, args...))
}

func (s Scheduler) post(ctx context.Context, path string, body []byte, reply any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.Cluster+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return json.NewDecoder(resp.Body).Decode(&reply)
}
