package configupdate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

const (
	// lookInterval is the time between two looks at the pod and at zuul-web.
	lookInterval = time.Second
	// maxLineLength is the most that is read of one line of the log.
	maxLineLength = 64 << 10
)

// confirm returns nil once Zuul is seen to have carried out the command, a loadError if it is seen to fail,
// an againError if that cannot be told without another, and any other error for a lack of evidence.
func (r *run) confirm(ctx context.Context, target delivery, cmd command, witness *webWitness) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines, troubles := make(chan string), make(chan error)
	go r.follow(ctx, target, lines, troubles)

	look, progress := time.NewTicker(lookInterval), time.NewTicker(r.ProgressInterval)
	defer look.Stop()
	defer progress.Stop()
	log, start := logReader{command: cmd}, time.Now()
	for !log.decided {
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for the reconfiguration: %w", context.Cause(ctx))
		case line := <-lines:
			log.read(line, time.Now())
		case err := <-troubles:
			r.warnOnce("reading the log of pod %s: %v", target.pod.Name, err)
		case <-progress.C:
			state := "waiting for the reconfiguration to begin"
			if log.running {
				state = "still reconfiguring"
			}
			r.Log.Printf("%s in pod %s (%s)\n", state, target.pod.Name, time.Since(start).Round(time.Second))
		case <-look.C:
			late := time.Since(start) > r.ConfirmTimeout
			if log.settle(time.Now(), late); log.decided {
				break
			}
			// Changes inside repositories move zuul-web's clock too, so the log has its chance first.
			silent := !log.began && time.Since(start) > r.StartTimeout
			// A log that says other things would tell of ours too: the command is still waiting its turn.
			mute := !log.speaks && (silent || late)
			if witness != nil && (witness.distinct && (!log.running || late) || mute) && witness.loaded(ctx) {
				r.Log.Printf("zuul-web shows the new configuration\n")
				return nil
			}
			if r.restarted(ctx, target.scheduler) {
				return &againError{fmt.Sprintf("the scheduler in pod %s stopped during the reconfiguration", target.pod.Name)}
			}
			if late && log.running {
				return fmt.Errorf("the reconfiguration in pod %s began, but did not end in %s", target.pod.Name, r.ConfirmTimeout)
			}
			if late || silent && witness == nil {
				return fmt.Errorf("nothing shows whether pod %s reconfigured, after %s: its container must log zuul.Scheduler at INFO, "+
					"or spec.webURL must reach zuul-web", target.pod.Name, time.Since(start).Round(time.Second))
			}
		}
	}
	if _, failed := errors.AsType[*loadError](log.verdict); failed {
		for _, line := range log.traceback {
			r.Log.Printf("  | %s\n", line)
		}
	} else if err := r.checkSource(ctx, target, log.source); err != nil {
		return err
	} else if log.verdict == nil {
		r.Log.Printf("the scheduler's log confirms the reconfiguration\n")
	}
	return log.verdict
}

// checkSource catches a wrong spec.path, with which Zuul reloads its old file and reports success.
func (r *run) checkSource(ctx context.Context, target delivery, source string) error {
	if source == "" || source == r.spec.Path {
		return nil
	}
	// It may be a link to ours.
	content, err := r.cat(ctx, target.scheduler, source)
	if err != nil || agentapi.Digest(content) == target.digest {
		return err
	}
	return fmt.Errorf("pod %s loaded its tenants from %q, and not from %s: spec.path must be tenant_config in zuul.conf", target.pod.Name, source, r.spec.Path)
}

// restarted says whether the process that took the command is known to be gone.
func (r *run) restarted(ctx context.Context, s scheduler) bool {
	pod, err := r.kube.CoreV1().Pods(r.Namespace).Get(ctx, s.pod.Name, metav1.GetOptions{})
	if err != nil {
		return apierrors.IsNotFound(err)
	}
	now := sidecar.Status(pod, s.container)
	return pod.UID != s.pod.UID || now.State.Running == nil || now.RestartCount != sidecar.Status(s.pod, s.container).RestartCount
}

// follow sends each line that the scheduler has logged since it has had the file, once.
// A stream ends when the log is rotated or a connection drops, and is then opened again.
func (r *run) follow(ctx context.Context, target delivery, lines chan<- string, troubles chan<- error) {
	cursor := logCursor{time: target.since}
	for {
		stream, err := r.Containers.Follow(ctx, target.pod, target.container, cursor.time)
		if err == nil {
			cursor.scan(stream, func(line string) {
				select {
				case lines <- line:
				case <-ctx.Done():
				}
			})
			stream.Close()
		} else {
			select {
			case troubles <- err:
			case <-ctx.Done():
			}
		}
		if pause(ctx, lookInterval) != nil {
			return
		}
	}
}

// logCursor is a place in a log. A stream can be asked for only from a whole second, and lines may share a time.
type logCursor struct {
	time time.Time
	// seen counts the lines at exactly that time that have been passed on.
	seen int
}

// scan passes on the whole lines of stream that come after the cursor, without their times.
func (c *logCursor) scan(stream io.Reader, emit func(string)) {
	reader := bufio.NewReaderSize(stream, maxLineLength)
	from, skip := c.time, c.seen
	for {
		start, err := reader.ReadSlice('\n')
		stamp, line, _ := strings.Cut(string(start), " ")
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = reader.ReadSlice('\n')
		}
		if err != nil {
			return
		}
		at, err := time.Parse(time.RFC3339Nano, stamp)
		switch {
		case err != nil || at.Before(from):
			continue
		case at.Equal(from) && skip > 0:
			skip--
			continue
		case at.After(c.time):
			c.time, c.seen = at, 1
		case at.Equal(c.time):
			c.seen++
		}
		emit(strings.TrimRight(line, "\r\n"))
	}
}
