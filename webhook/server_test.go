package webhook

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/inlay-k8s/inlay/test/must"
)

// pipes is a listener with no network, so that a test can run on a fake clock.
type pipes struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p pipes) Close() error   { close(p.closed); return nil }
func (p pipes) Addr() net.Addr { return &net.UnixAddr{} }

// dial returns once the server has accepted the connection.
func (p pipes) dial(t *testing.T) net.Conn {
	client, server := net.Pipe()
	t.Cleanup(func() { client.Close() })
	p.conns <- server
	return client
}

// replied is a reply's status, and whether it closes the connection.
type replied struct {
	status int
	closes bool
}

// ask sends a request with more headers.
func (p pipes) ask(t *testing.T, headers string) replied {
	conn := tls.Client(p.dial(t), &tls.Config{InsecureSkipVerify: true})
	go fmt.Fprintf(conn, "GET /slow HTTP/1.1\r\nHost: inlay\r\n%s\r\n", headers)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must.Do(t, err)
	must.Do(t, response.Body.Close())
	go io.Copy(io.Discard, conn) //nolint:errcheck // A pipe has no buffer, so the server could not else close it.
	return replied{response.StatusCode, response.Close}
}

// serving runs a test against a server whose /slow takes a second.
func serving(t *testing.T, test func(t *testing.T, s *Server, listener pipes, stop func())) {
	synctest.Test(t, func(t *testing.T) {
		certificate, key, err := cert.GenerateSelfSignedCertKey("inlay", nil, nil)
		must.Do(t, err)
		pair, err := tls.X509KeyPair(certificate, key)
		must.Do(t, err)
		s, listener := NewServer(0), pipes{make(chan net.Conn), make(chan struct{})}
		s.TLS.Certificates = []tls.Certificate{pair}
		s.Register("/slow", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) }))

		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- s.serve(ctx, listener) }()
		test(t, s, listener, stop)
		stop()
		must.Do(t, <-stopped)
	})
}

func TestStalledClientsAreFewAndSoonCutOff(t *testing.T) {
	serving(t, func(t *testing.T, _ *Server, listener pipes, _ func()) {
		start, first := time.Now(), listener.dial(t)
		for range maxConnections - 1 {
			listener.dial(t)
		}
		if waited := time.Since(start); waited != 0 {
			t.Errorf("%d connections took %v", maxConnections, waited)
		}
		if status := listener.ask(t, "").status; status != http.StatusOK || time.Since(start) != defaultTimeout+time.Second {
			t.Errorf("one more got status %d after %v, want it served when the others are cut off", status, time.Since(start))
		}
		if _, err := first.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("reading from a stalled connection: %v", err)
		}
	})
}

func TestHugeHeadersAreRefused(t *testing.T) {
	serving(t, func(t *testing.T, _ *Server, listener pipes, _ func()) {
		if status := listener.ask(t, "A: "+strings.Repeat("a", 2*maxHeaders)+"\r\n").status; status != http.StatusRequestHeaderFieldsTooLarge {
			t.Errorf("status %d", status)
		}
	})
}

func TestReviewUnderWayAtShutdownIsAnswered(t *testing.T) {
	serving(t, func(t *testing.T, s *Server, listener pipes, stop func()) {
		if listener.ask(t, "").closes {
			t.Error("a connection was closed before the server was told to drain")
		}
		s.Drain()
		if !listener.ask(t, "").closes {
			t.Error("a connection was kept while the server drained")
		}
		time.AfterFunc(time.Second/2, stop)
		if status := listener.ask(t, "").status; status != http.StatusOK {
			t.Errorf("status %d", status)
		}
	})
}
