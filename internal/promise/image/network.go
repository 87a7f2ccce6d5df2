package image

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
)

// Hosts lists the registries that may be contacted: "*" for all, or hosts with an optional port and wildcards.
// An empty list, or the word "none", allows none.
type Hosts []string

// Validate reports the first entry that is not a host.
func (h Hosts) Validate() error {
	for _, pattern := range h {
		if pattern == "" || strings.ContainsAny(pattern, "/ @") {
			const forms = `registry.example.org, registry.example.org:5000, *.example.org, "*" or "none"`
			return fmt.Errorf("%q is not a registry's host; write it as %s", pattern, forms)
		}
	}
	return nil
}

// None reports whether no registry may be contacted.
func (h Hosts) None() bool {
	return !slices.ContainsFunc(h, func(pattern string) bool { return pattern != "none" })
}

// Allows reports whether a registry may be contacted.
func (h Hosts) Allows(registry string) bool {
	host, port := splitPort(registry)
	return slices.ContainsFunc(h, func(pattern string) bool {
		wantHost, wantPort := splitPort(pattern)
		matched, _ := path.Match(wantHost, host)
		return matched && pattern != "none" && (wantPort == "" || wantPort == port)
	})
}

// splitPort splits a registry into host and port. The default registry's several names become one.
func splitPort(registry string) (host, port string) {
	host, port, err := net.SplitHostPort(registry)
	if err != nil {
		host = strings.Trim(registry, "[]")
	}
	host = strings.ToLower(host)
	if known, err := name.NewRegistry(host); err == nil {
		host = known.RegistryStr()
	}
	return host, port
}

// metadataServices are the clouds' credential services that lie outside the link-local ranges.
var metadataServices = []netip.Addr{netip.MustParseAddr("fd00:ec2::254"), netip.MustParseAddr("100.100.100.200")}

// checkHost refuses an address through which a Promise's author could reach the node's cloud credentials.
// A name passes: its addresses are checked as they are dialled.
func checkHost(host string) error {
	addr, err := netip.ParseAddr(host)
	if err != nil {
		return nil
	}
	addr = addr.Unmap().WithZone("")
	if addr.IsLinkLocalUnicast() || addr.IsLinkLocalMulticast() || slices.Contains(metadataServices, addr) {
		return fmt.Errorf("%s is a link-local or metadata address, which Inlay never contacts", addr)
	}
	return nil
}

// checkDial runs after name resolution and before each connection, so neither DNS nor a redirect gets around it.
func checkDial(_, address string, _ syscall.RawConn) error {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	return checkHost(host)
}

func newTransport() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.DialContext = (&net.Dialer{Timeout: 30 * time.Second, Control: checkDial}).DialContext
	t.ResponseHeaderTimeout = time.Minute
	t.MaxResponseHeaderBytes = 1 << 20
	return guardedTransport{t}
}

// maxDocument bounds a manifest, a config and a token. It is the size that registries must accept for a manifest.
const maxDocument = 4 << 20

// bodyLimit is the context key of the most that a response may hold, where that is not maxDocument.
type bodyLimit struct{}

// guardedTransport checks addresses that a proxy would dial for us, and bounds responses.
type guardedTransport struct{ next http.RoundTripper }

func (t guardedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := checkHost(req.URL.Hostname()); err != nil {
		return nil, err
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	limit, ok := req.Context().Value(bodyLimit{}).(int64)
	if !ok || resp.StatusCode != http.StatusOK || !isBlob(req) {
		limit = maxDocument
	}
	resp.Body = http.MaxBytesReader(nil, resp.Body, limit)
	return resp, nil
}

// isBlob tells a layer's request, perhaps redirected, from the token request that may go with it.
func isBlob(req *http.Request) bool {
	for req.Response != nil && req.Response.Request != nil {
		req = req.Response.Request
	}
	return strings.HasPrefix(req.URL.Path, "/v2/") && strings.Contains(req.URL.Path, "/blobs/sha")
}
