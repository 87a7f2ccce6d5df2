package image

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

var (
	errNotAllowed = errors.New("its registry is not among those that may be contacted")
	errTooSlow    = errors.New("the registry sent a layer too slowly")
)

type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the registry answered %d %s", int(s), http.StatusText(int(s)))
}

// withoutBody keeps only the status of a refusal: the server may be no registry, but something that only Inlay can
// reach.
func withoutBody(err error) error {
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		return statusError(refusal.StatusCode)
	}
	return err
}

// IsTemporary reports whether a later Fetch may succeed where one failed with err: the registry was away or busy.
func IsTemporary(err error) bool {
	if status, ok := errors.AsType[statusError](err); ok {
		return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return true
	}
	_, ok := errors.AsType[*net.OpError](err)
	return ok || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errTooSlow)
}
