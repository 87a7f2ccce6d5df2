package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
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

// bench holds what the rows share. Programs are built, and servers started, when a row first needs them.
type bench struct {
	data, profiles string
	rounds         int
	turn           time.Duration

	report   report
	dir      string
	built    map[string]string
	cleanUps []func() error
	nova     *nova

	server   *apiserver.Server
	inlay    *apiserver.Inlay
	pprofURL string
	baseline struct {
		url string
		pid int
	}
}

func (b *bench) open(ctx context.Context) (err error) {
	// That is how releases are built.
	if err := os.Setenv("CGO_ENABLED", "0"); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "inlay-bench-"); err != nil {
		return err
	}
	b.built = map[string]string{}
	b.cleanUps = append(b.cleanUps, func() error { return os.RemoveAll(b.dir) })
	if b.nova, err = b.readNova(ctx); err != nil {
		return errors.Join(err, b.close())
	}
	return nil
}

func (b *bench) close() error {
	var errs []error
	for _, cleanUp := range slices.Backward(b.cleanUps) {
		errs = append(errs, cleanUp())
	}
	return errors.Join(errs...)
}

// program returns the path of one of the checkout's main packages, built.
func (b *bench) program(ctx context.Context, pkg string) (path string, err error) {
	if b.built[pkg] == "" {
		if path, err = programs.Build(ctx, pkg, b.dir); err != nil {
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
	b.server, b.cleanUps = server, append(b.cleanUps, server.Stop)
	server.Binary = func() (string, error) { return b.program(ctx, "./cmd/inlay") }

	var options apiserver.Options
	if b.profiles != "" {
		address, err := freeAddress()
		if err != nil {
			return err
		}
		b.pprofURL, options.Flags = "http://"+address.String()+"/debug/pprof/", []string{"--pprof-address", address.String()}
	}
	if b.inlay, err = server.Install(ctx, options); err != nil {
		return err
	}
	b.cleanUps = append(b.cleanUps, b.inlay.Replicas[0].Stop)
	return errors.Join(server.Apply(ctx, "", b.nova.schema), b.startBaseline(ctx))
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
	b.baseline.pid, err = b.background(program, "--port", strconv.Itoa(address.Port), "--cert-dir", b.inlay.CertDir, "--patch", fixedPatch)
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

// restart starts Inlay afresh, so that a row's memory is its own.
func (b *bench) restart(ctx context.Context) error {
	if err := b.inlay.Replicas[0].Stop(); err != nil {
		return err
	}
	return b.inlay.Replicas[0].Start(ctx)
}

// settle waits until Inlay has nothing left to do.
func (b *bench) settle(ctx context.Context) error {
	return kube.Poll(ctx, func() error {
		before, beforeErr := usageOf(b.inlay.Replicas[0].PID())
		if err := sleep(ctx, 1500*time.Millisecond); err != nil {
			return err
		}
		after, err := usageOf(b.inlay.Replicas[0].PID())
		if busy := after.cpu - before.cpu; busy > 25*time.Millisecond {
			return fmt.Errorf("inlay serve is still busy, for %s in 1.5 s", busy)
		}
		return errors.Join(beforeErr, err)
	})
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
