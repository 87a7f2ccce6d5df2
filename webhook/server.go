package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/inlay-k8s/inlay/certs"
	"github.com/inlay-k8s/inlay/internal/panics"
)

// With maxReview and largeReview, these bound the memory that clients can take.
const (
	// maxConnections is well above the reviews that three API servers allow at once by default.
	maxConnections = 1024
	maxHeaders     = 32 << 10
	// idleTimeout is longer than the API server's own 90 s, so that the API server closes an idle connection first.
	idleTimeout = 2 * time.Minute
)

// validatingPrefix starts the path at which a validating webhook is registered. Callers add a secret to that path.
const validatingPrefix = "/validate-"

// Server is controller-runtime's webhook server, with limits on its connections, for which that has no settings.
type Server struct {
	webhook.Server
	TLS *tls.Config

	allowsPath        func(string) bool
	port              int
	started, draining atomic.Bool
}

// NewServer returns a server that speaks only HTTP/1.1. The API server uses that for webhooks,
// and it is not open to HTTP/2's stream floods.
func NewServer(port int) *Server {
	return &Server{
		Server: webhook.NewServer(webhook.Options{}),
		TLS:    &tls.Config{NextProtos: []string{"http/1.1"}},
		port:   port,
	}
}

// UseCredentials must be called before the server starts.
func (s *Server) UseCredentials(credentials certs.Credentials) {
	s.TLS.GetCertificate = credentials.GetCertificate
	s.allowsPath = credentials.AllowsPath
}

// RequireClientCertificates makes the server refuse callers that have no certificate from a CA in the PEM file.
func (s *Server) RequireClientCertificates(caFile string) error {
	roots, err := certutil.NewPool(caFile)
	if err != nil {
		return err
	}
	s.TLS.ClientCAs = roots
	s.TLS.ClientAuth = tls.RequireAndVerifyClientCert
	return nil
}

// Start serves until ctx ends, and then answers the reviews that are under way.
func (s *Server) Start(ctx context.Context) error {
	listener, err := net.Listen("tcp", ":"+strconv.Itoa(s.port))
	if err != nil {
		return err
	}
	log.Log.Info("Serving webhooks", "port", s.port)
	return s.serve(ctx, listener)
}

func (s *Server) serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: http.HandlerFunc(s.route),
		// Handlers set a shorter read deadline, from the timeout that the API server sends.
		ReadTimeout:  maxTimeout,
		WriteTimeout: maxTimeout,
		// For a connection's first request this runs from the handshake, and the API server opens spare connections.
		ReadHeaderTimeout: idleTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaders,
	}
	failed := make(chan error, 1)
	go func() {
		failed <- server.Serve(tls.NewListener(newFairListener(listener, maxConnections), s.TLS))
	}()
	s.started.Store(true)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxTimeout)
	defer cancel()
	return server.Shutdown(ctx)
}

// route checks the secret in a validating webhook's path, and calls the handler. A handler's panic
// is answered with an HTTP error and not a refusal, so that the webhook's failurePolicy decides.
func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	if s.draining.Load() {
		w.Header().Set("Connection", "close")
	}
	if rest, validating := strings.CutPrefix(r.URL.Path, validatingPrefix); validating {
		if !s.allowsPath(r.URL.Path) {
			http.Error(w, "this is not the path in the ValidatingWebhookConfiguration", http.StatusForbidden)
			return
		}
		subject, _, _ := strings.Cut(rest, "/")
		r.URL.Path = validatingPrefix + subject
	}
	handle := panics.AsError(func() error {
		s.WebhookMux().ServeHTTP(w, r)
		return nil
	})
	if err := handle(); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// StartedChecker does not dial the server, so a busy replica stays in the Service.
func (s *Server) StartedChecker() healthz.Checker {
	return func(*http.Request) error {
		if !s.started.Load() {
			return errors.New("not listening yet")
		}
		return nil
	}
}

// Drain makes every reply close its connection. The API server does not retry a review on
// a connection that closes under it, so it must have dropped them all before the process ends.
func (s *Server) Drain() { s.draining.Store(true) }
