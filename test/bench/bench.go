package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/programs"
)

// bench holds what the sections share. Programs are built, and servers started, when a section first needs them.
type bench struct {
	profiles string
	rounds   int
	turn     time.Duration
	// These set the size of the inputs.
	burstPods, configCount, baseCount, podCount, secretCount int

	report report
	dir    string
	built  map[string]string
	sample *sample

	// These last for one section.
	stops    []func() error
	server   *apiserver.Server
	inlay    *apiserver.Inlay
	pprofURL string
	baseline struct {
		url string
		pid int
	}
}

func (b *bench) prepare(ctx context.Context) (err error) {
	// That is how releases are built.
	if err := os.Setenv("CGO_ENABLED", "0"); err != nil {
		return err
	}
	b.built = map[string]string{}
	b.sample, err = b.generateSample(ctx, ".", 1)
	return err
}

func (b *bench) stopServers() error {
	var errs []error
	for _, stop := range slices.Backward(b.stops) {
		errs = append(errs, stop())
	}
	b.stops, b.server, b.inlay = nil, nil, nil
	return errors.Join(append(errs, os.RemoveAll(filepath.Join(b.dir, auditLog)))...)
}

// program returns the path of one of the checkout's main packages, built.
func (b *bench) program(ctx context.Context, pkg string) (path string, err error) {
	if b.built[pkg] == "" {
		path, err = programs.Build(ctx, pkg, b.dir)
		if err != nil {
			return "", err
		}
		b.built[pkg] = path
	}
	return b.built[pkg], nil
}

// write puts a file in the directory where commands run.
func (b *bench) write(name, content string) error {
	path := filepath.Join(b.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

// cluster starts an API server, one replica of Inlay as the chart runs it, and the baselines.
func (b *bench) cluster(ctx context.Context) (err error) {
	if b.inlay != nil {
		return nil
	}
	if err := b.write("audit-policy.yaml", auditPolicy); err != nil {
		return err
	}
	etcd, err := programs.CurrentEtcd(ctx)
	if err != nil {
		return err
	}
	server, err := apiserver.StartOn(ctx, etcd,
		[2]string{"feature-gates", "MutatingAdmissionPolicy=true"},
		[2]string{"runtime-config", "admissionregistration.k8s.io/v1beta1=true"},
		[2]string{"audit-policy-file", filepath.Join(b.dir, "audit-policy.yaml")},
		[2]string{"audit-log-path", filepath.Join(b.dir, auditLog)},
	)
	if err != nil {
		return err
	}
	b.server = server
	b.stops = append(b.stops, server.Stop)
	server.Binary = func() (string, error) { return b.program(ctx, "./cmd/inlay") }

	var options apiserver.Options
	if b.profiles != "" {
		address, err := freeAddress()
		if err != nil {
			return err
		}
		b.pprofURL = "http://" + address.String() + "/debug/pprof/"
		options.Flags = []string{"--pprof-address", address.String()}
	}
	b.inlay, err = server.Install(ctx, options)
	if err != nil {
		return err
	}
	b.stops = append(b.stops, b.inlay.Replicas[0].Stop)
	return errors.Join(server.Apply(ctx, "", b.sample.schema), b.startBaseline(ctx))
}

func (b *bench) startBaseline(ctx context.Context) error {
	program, err := b.program(ctx, "./test/bench/baseline")
	if err != nil {
		return err
	}
	address, err := freeAddress()
	if err != nil {
		return err
	}
	b.baseline.url = "https://" + address.String()
	b.baseline.pid, err = b.background(program,
		"--port", strconv.Itoa(address.Port), "--cert-dir", b.inlay.CertDir, "--patch", fixedPatch)
	if err != nil {
		return err
	}
	return kube.Poll(ctx, func() error {
		conn, err := tls.Dial("tcp", address.String(), b.tls())
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// tls trusts the certificate that Inlay and the baselines share.
func (b *bench) tls() *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(b.inlay.CA)
	return config
}

func freeAddress() (*net.TCPAddr, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

func (b *bench) restart(ctx context.Context) error {
	if err := b.inlay.Replicas[0].Stop(); err != nil {
		return err
	}
	return b.inlay.Replicas[0].Start(ctx)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
