package webhook

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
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
func (p pipes) dial(t *testing.T) net.Conn { return p.dialFrom(t, "192.0.2.1") }

func (p pipes) dialFrom(t *testing.T, ip string) net.Conn {
	client, server := net.Pipe()
	t.Cleanup(func() { client.Close() })
	p.conns <- connFrom{server, &net.TCPAddr{IP: net.ParseIP(ip)}}
	return client
}

type connFrom struct {
	net.Conn
	address net.Addr
}

func (c connFrom) RemoteAddr() net.Addr { return c.address }

// replied is a reply's status, and whether it closes the connection.
type replied struct {
	status int
	closes bool
}

// ask sends a request with more headers.
func (p pipes) ask(t *testing.T, headers string) replied {
	return askOn(t, p.dial(t), "/slow", headers)
}

func askOn(t *testing.T, plain net.Conn, path, headers string) replied {
	conn := tls.Client(plain, &tls.Config{InsecureSkipVerify: true})
	go fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: inlay\r\n%s\r\n", path, headers)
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

func TestAClientThatHoldsConnectionsLocksNobodyOut(t *testing.T) {
	serving(t, func(t *testing.T, _ *Server, listener pipes, _ func()) {
		start := time.Now()
		early := listener.dial(t)
		var held []net.Conn
		for range 2 * maxConnections {
			held = append(held, listener.dialFrom(t, "192.0.2.2"))
		}
		wantClosedAfter := func(conn net.Conn, want time.Duration) {
			t.Helper()
			_, err := conn.Read(make([]byte, 1))
			if !errors.Is(err, io.EOF) || time.Since(start) != want {
				t.Errorf("got %v after %v, want the connection closed after %v", err, time.Since(start), want)
			}
		}
		wantClosedAfter(held[maxConnections], 0)

		for _, conn := range []net.Conn{early, listener.dial(t)} {
			if status := askOn(t, conn, "/slow", "").status; status != http.StatusOK {
				t.Errorf("another client got status %d", status)
			}
		}
		wantClosedAfter(held[maxConnections+2], maxTimeout)
	})
}

// The API server does not retry a review whose connection closes under it, and keeps an unused one for 90 s.
func TestASpareConnectionOutlastsTheAPIServersOwnLimit(t *testing.T) {
	serving(t, func(t *testing.T, s *Server, listener pipes, _ func()) {
		s.Register("/review", handler("test", func(context.Context, *request[span]) verdict { return verdict{} }))
		dial := func() *tls.Conn {
			conn := tls.Client(listener.dial(t), &tls.Config{InsecureSkipVerify: true})
			must.Do(t, conn.Handshake())
			return conn
		}
		start := time.Now()
		spare, stalled := dial(), dial()
		_, err := io.WriteString(stalled, "POST /review HTTP/1.1\r\nHost: in")
		must.Do(t, err)

		time.Sleep(90 * time.Second)
		review := `{"request": {"uid": "1"}}` + strings.Repeat(" ", 20_000)
		go fmt.Fprintf(spare, "POST /review HTTP/1.1\r\nHost: inlay\r\nContent-Length: %d\r\n\r\n%s", len(review), review)
		response, err := http.ReadResponse(bufio.NewReader(spare), nil)
		must.Do(t, err)
		must.Do(t, response.Body.Close())
		if response.StatusCode != http.StatusOK {
			t.Errorf("status %d", response.StatusCode)
		}
		must.Do(t, spare.Close())

		_, _ = io.Copy(io.Discard, stalled) // It ends when the server closes the connection.
		if took := time.Since(start); took != idleTimeout {
			t.Errorf("a client that never ends its headers was cut off after %v", took)
		}
	})
}

func TestAPanicFailsOneRequest(t *testing.T) {
	serving(t, func(t *testing.T, s *Server, listener pipes, _ func()) {
		s.Register("/panic", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("a bug") }))
		if status := askOn(t, listener.dial(t), "/panic", "").status; status != http.StatusInternalServerError {
			t.Errorf("the request that panicked got status %d", status)
		}
		if status := listener.ask(t, "").status; status != http.StatusOK {
			t.Errorf("the next request got status %d", status)
		}
	})
}

func TestValidatingWebhooksAnswerOnlyAtTheirSecretPath(t *testing.T) {
	serving(t, func(t *testing.T, s *Server, listener pipes, _ func()) {
		s.allowsPath = func(path string) bool { return path == "/validate-configs/secret" }
		s.Register("/validate-configs", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		for path, want := range map[string]int{
			"/validate-configs/secret?timeout=10s": http.StatusOK,
			"/validate-configs":                    http.StatusForbidden,
			"/validate-configs/other":              http.StatusForbidden,
			"/%76alidate-configs":                  http.StatusForbidden,
			"/slow/../validate-configs":            http.StatusTemporaryRedirect,
		} {
			if status := askOn(t, listener.dial(t), path, "").status; status != want {
				t.Errorf("%s: got status %d, want %d", path, status, want)
			}
		}
	})
}

func TestClientCertificates(t *testing.T) {
	trusted, caFile := clientCertificate(t)
	other, _ := clientCertificate(t)
	s := NewServer(0)
	must.Do(t, s.RequireClientCertificates(caFile))
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS = s.TLS
	server.StartTLS()
	defer server.Close()

	for name, certificates := range map[string][]tls.Certificate{"trusted": {trusted}, "other": {other}, "none": nil} {
		transport := server.Client().Transport.(*http.Transport).Clone()
		transport.TLSClientConfig.Certificates = certificates
		response, err := (&http.Client{Transport: transport}).Get(server.URL)
		if err == nil {
			must.Do(t, response.Body.Close())
		}
		if (err == nil) != (name == "trusted") {
			t.Errorf("certificate %s: got error %v", name, err)
		}
	}
}

// clientCertificate returns a self-signed certificate, and a PEM file that holds it.
func clientCertificate(t *testing.T) (tls.Certificate, string) {
	_, key, err := ed25519.GenerateKey(nil)
	must.Do(t, err)
	certificate, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "kube-apiserver"}, key)
	must.Do(t, err)
	encoded, err := cert.EncodeCertificates(certificate)
	must.Do(t, err)
	file := filepath.Join(t.TempDir(), "ca.crt")
	must.Do(t, cert.WriteCert(file, encoded))
	return tls.Certificate{Certificate: [][]byte{certificate.Raw}, PrivateKey: key}, file
}

func TestHugeHeadersAreRefused(t *testing.T) {
	serving(t, func(t *testing.T, _ *Server, listener pipes, _ func()) {
		status := listener.ask(t, "A: "+strings.Repeat("a", 2*maxHeaders)+"\r\n").status
		if status != http.StatusRequestHeaderFieldsTooLarge {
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
