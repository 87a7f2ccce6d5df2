package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// With maxReview and largeReview, these bound the memory that clients can take.
const (
	// maxConnections is well above the reviews that three API servers allow at once by default. More wait their turn.
	maxConnections = 1024
	maxHeaders     = 32 << 10
	// idleFor is longer than the API server's own 90 s, so that it is the one to close an idle connection.
	idleFor = 2 * time.Minute
)

// Server is controller-runtime's webhook server, with limits on its connections, for which that has no settings.
type Server struct {
	webhook.Server
	// TLS must be given its certificate before the server starts.
	TLS *tls.Config

	port              int
	started, draining atomic.Bool
}

// NewServer returns a server that speaks only HTTP/1.1. That is what the API server uses for webhooks, and it is out of reach of HTTP/2's floods.
func NewServer(port int) *Server {
	return &Server{Server: webhook.NewServer(webhook.Options{}), TLS: &tls.Config{NextProtos: []string{"http/1.1"}}, port: port}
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
	mux := s.WebhookMux()
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if s.draining.Load() {
				w.Header().Set("Connection", "close")
			}
			mux.ServeHTTP(w, r)
		}),
		// A handler allows less for reading, by what the API server says it will wait.
		ReadTimeout:       maxTimeout,
		WriteTimeout:      maxTimeout,
		ReadHeaderTimeout: defaultTimeout,
		IdleTimeout:       idleFor,
		MaxHeaderBytes:    maxHeaders,
	}
	failed := make(chan error, 1)
	go func() {
		failed <- server.Serve(tls.NewListener(netutil.LimitListener(listener, maxConnections), s.TLS))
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

// StartedChecker does not dial the server, so a replica whose connections are all taken stays in the Service.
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
