package apiserver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Proxy lies between Inlay and the API server. It delays watch events, and notes the other requests.
type Proxy struct {
	// Kubeconfig leads through the proxy, with the rights that the chart gives Inlay.
	Kubeconfig string
	// Silent makes it leave every request but a watch unanswered.
	Silent atomic.Bool

	server   *httptest.Server
	mu       sync.Mutex
	requests []string
}

// Proxy starts a proxy on loopback.
func (s *Server) Proxy(watchDelay time.Duration) (*Proxy, error) {
	account, err := s.ServiceAccount()
	if err != nil {
		return nil, err
	}
	target, err := url.Parse(s.Config.Host)
	if err != nil {
		return nil, err
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.FlushInterval = -1
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	forward.ModifyResponse = func(response *http.Response) error {
		if isWatch(response.Request) {
			response.Body = delayed(response.Body, watchDelay)
		}
		return nil
	}
	if forward.Transport, err = rest.TransportFor(account.Config); err != nil {
		return nil, err
	}

	p := &Proxy{Kubeconfig: filepath.Join(s.Dir, "proxy-kubeconfig")}
	p.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isWatch(r) && !strings.Contains(r.URL.Path, "/leases") {
			p.note(r)
			for p.Silent.Load() && r.Context().Err() == nil {
				time.Sleep(10 * time.Millisecond)
			}
		}
		forward.ServeHTTP(w, r)
	}))
	return p, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"proxy": {Server: p.server.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy"}},
		CurrentContext: "proxy",
	}, p.Kubeconfig)
}

func isWatch(r *http.Request) bool { return r.URL.Query().Get("watch") == "true" }

func (p *Proxy) note(r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, r.Method+" "+r.URL.Path)
}

// Requests returns the requests since the last call whose path holds a text.
func (p *Proxy) Requests(text string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var found []string
	for _, request := range p.requests {
		if strings.Contains(request, text) {
			found = append(found, request)
		}
	}
	p.requests = nil
	return found
}

// Close ends the proxy.
func (p *Proxy) Close() {
	p.server.CloseClientConnections()
	p.server.Close()
}

// delayed hands on each piece of a stream a fixed time after it arrived.
func delayed(stream io.ReadCloser, delay time.Duration) io.ReadCloser {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 1<<14)
	go func() {
		defer close(pieces)
		defer stream.Close()
		for {
			data := make([]byte, 8<<10)
			n, err := stream.Read(data)
			pieces <- piece{data[:n], time.Now().Add(delay)}
			if err != nil {
				return
			}
		}
	}()
	reader, writer := io.Pipe()
	go func() {
		defer writer.Close()
		for p := range pieces {
			time.Sleep(time.Until(p.due))
			_, _ = writer.Write(p.data) // If the client has gone, the stream is about to end.
		}
	}()
	return reader
}
