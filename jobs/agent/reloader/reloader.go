package reloader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
)

const (
	// pollInterval is how often the volumes are looked at. Each look is one system call for each.
	pollInterval = 100 * time.Millisecond
	// retryInterval is the pause after a failure, and between attempts to tell a program.
	retryInterval = time.Second
	// startedName is an output that exists once the containers have their files.
	startedName = "started"
)

// Main runs the sidecar that the environment describes. With the argument "started" it is that sidecar's probe.
func Main(ctx context.Context, args []string) error {
	var spec reload.Spec
	if err := json.Unmarshal([]byte(os.Getenv(reload.SpecEnv)), &spec); err != nil {
		return fmt.Errorf("reading %s: %w", reload.SpecEnv, err)
	}
	if slices.Equal(args, []string{startedName}) {
		_, err := os.Stat(filepath.Join(spec.Output, startedName))
		return err
	}
	Run(ctx, spec, os.Stdout)
	return nil
}

// Run looks after the files until ctx ends, and writes its reports to log.
func Run(ctx context.Context, spec reload.Spec, log io.Writer) {
	r := &reloader{spec: spec, log: log, files: newOutputs(spec), needsNotice: make([]bool, len(spec.Files))}
	for {
		pause := pollInterval
		if err := r.step(ctx); err != nil {
			r.report(reload.Waiting, err)
			pause = retryInterval
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

type reloader struct {
	spec  reload.Spec
	log   io.Writer
	files *outputs
	// sourceVersion is the version of the source volume that was last dealt with in full.
	sourceVersion string
	// request is the one in hand, and answered is true once it has its final report.
	request  request
	answered bool
	// needsNotice marks the files that have changed since their program was last told.
	needsNotice []bool
	lastReport  reload.Report
}

// step does whatever is due. After an error it is called again.
func (r *reloader) step(ctx context.Context) error {
	version, err := volumeVersion(r.spec.Source)
	if err != nil {
		return err
	}
	if version != r.sourceVersion {
		if err := r.followRecord(ctx); err != nil {
			return err
		}
		r.sourceVersion = version
	}
	return r.files.refreshDirectories()
}

func (r *reloader) followRecord(ctx context.Context) error {
	latest, err := readRequest(r.spec)
	if err != nil {
		return err
	}
	if !latest.equal(r.request) {
		r.request, r.answered = latest, false
		for i := range r.needsNotice {
			r.needsNotice[i] = r.needsNotice[i] || latest.wanted[i] != latest.confirmed[i]
		}
	}
	if r.answered {
		return nil
	}

	err = r.apply(ctx, r.request.wanted)
	refusal, isRefused := errors.AsType[*refusedError](err)
	switch {
	case isRefused:
		return r.restore(ctx, refusal)
	case errors.Is(err, errNoRevision):
		// The kubelet has the record before the Secret. The controller will have it write the volume again.
		r.report(reload.Waiting, err)
		return nil
	case err != nil:
		return err
	}
	r.answered = true
	r.report(reload.Applied, nil)
	return nil
}

// restore puts the confirmed revisions back after a refusal.
func (r *reloader) restore(ctx context.Context, refusal *refusedError) error {
	if err := r.place(r.request.confirmed); err != nil {
		return err
	}
	// A program that has refused a file still has its earlier settings, so a failure here changes nothing.
	_ = r.notify(ctx)
	clear(r.needsNotice)
	r.answered = true
	r.report(reload.Refused, refusal)
	return nil
}

// apply puts revisions in place and tells the programs. Before the containers have started there is none to tell.
func (r *reloader) apply(ctx context.Context, revisions []string) error {
	if err := r.place(revisions); err != nil {
		return err
	}
	started := filepath.Join(r.spec.Output, startedName)
	_, err := os.Stat(started)
	if errors.Is(err, fs.ErrNotExist) {
		clear(r.needsNotice)
		return os.WriteFile(started, nil, 0o644)
	}
	return r.notify(ctx)
}

var errNoRevision = errors.New("the kubelet has not yet written the revision")

func (r *reloader) place(revisions []string) error {
	contents := make([][]byte, len(revisions))
	for i, name := range revisions {
		content, err := readRevision(r.spec, name)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w %s", errNoRevision, name)
		}
		if err != nil {
			return err
		}
		contents[i] = content
		r.needsNotice[i] = r.needsNotice[i] || r.files.differs(i, content)
	}
	return r.files.write(contents)
}

// notify tells each program once, however many of its files have changed.
func (r *reloader) notify(ctx context.Context) error {
	var todo []notice
	for i, f := range r.spec.Files {
		if r.needsNotice[i] {
			todo = appendNotices(todo, f)
		}
	}
	for _, n := range todo {
		if err := n.send(ctx, r.spec.Output); err != nil {
			return err
		}
	}
	clear(r.needsNotice)
	return nil
}

// report prints a report, unless it is the last one again.
func (r *reloader) report(result reload.Result, cause error) {
	report := reload.Report{Request: r.request.id, Result: result}
	// Once a request is answered, a later error is not about it.
	if r.answered && result == reload.Waiting {
		report.Request = ""
	}
	if cause != nil {
		report.Message = cause.Error()
	}
	if refusal, ok := errors.AsType[*refusedError](cause); ok {
		report.Answer = refusal.answer
	}
	if report != r.lastReport {
		r.lastReport = report
		_ = json.NewEncoder(r.log).Encode(report) // There is nowhere else to say that the log is broken.
	}
}
