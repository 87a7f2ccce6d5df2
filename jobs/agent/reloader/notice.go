package reloader

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
)

const (
	// postTimeout is generous because a program answers only when it has finished reloading.
	postTimeout = 2 * time.Minute
	// maxAnswerBytes is how much of a refusal goes into the log.
	maxAnswerBytes = 2048
)

// refusedError is a failure that another attempt would not mend.
type refusedError struct{ message, answer string }

func (e *refusedError) Error() string { return e.message }

// notice is one way of telling one program: a URL, or a signal and its container's marker.
type notice struct{ post, signal, marker string }

// appendNotices adds those of a file's notices that are not there yet.
func appendNotices(notices []notice, f reload.File) []notice {
	add := func(n notice) {
		if !slices.Contains(notices, n) {
			notices = append(notices, n)
		}
	}
	if f.Post != "" {
		add(notice{post: f.Post})
	}
	for _, marker := range f.Markers {
		add(notice{signal: f.Signal, marker: marker})
	}
	return notices
}

// send tells the program. output is the directory that holds the markers.
func (n notice) send(ctx context.Context, output string) error {
	if n.post != "" {
		return post(ctx, n.post)
	}
	main, err := mainProcess(output, n.marker)
	// A container that is not running reads the file when it starts.
	if main == nil || err != nil {
		return err
	}
	signal := unix.SignalNum("SIG" + n.signal)
	if main.mayNotHandleYet(signal) {
		return fmt.Errorf("the program has just started, and does not handle SIG%s yet", n.signal)
	}
	err = unix.Kill(main.pid, signal)
	if errors.Is(err, unix.EPERM) {
		return &refusedError{
			message: fmt.Sprintf("user %d may not send SIG%s to the program", unix.Geteuid(), n.signal),
		}
	}
	return err
}

// post uses a bare transport, which follows no redirect and takes no proxy from the image's variables.
func post(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return &refusedError{message: err.Error()}
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("POST %s got no answer", url)
	}
	defer response.Body.Close()
	code := response.StatusCode
	message := fmt.Sprintf("POST %s was answered with %d %s", url, code, http.StatusText(code))
	switch {
	case code/100 == 2:
		return nil
	case code == http.StatusServiceUnavailable:
		// The program is still starting.
		return errors.New(message)
	}
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes)) // Part of an answer is better than none.
	return &refusedError{message: message, answer: string(answer)}
}
