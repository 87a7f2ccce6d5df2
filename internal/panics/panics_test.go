package panics

import (
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
)

func TestAsError(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))

	for _, c := range []struct {
		f      func() error
		want   error
		logged string
	}{
		{func() error { return nil }, nil, ""},
		{func() error { return io.EOF }, io.EOF, ""},
		{func() error { return make([]error, log.Len())[0] }, ErrPanic, "index out of range"},
		{func() error { panic("hunter2") }, ErrPanic, "panics_test.go"},
	} {
		log.Reset()
		err := AsError(c.f)()
		if !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
		if !strings.Contains(log.String(), c.logged) || strings.Contains(log.String(), "hunter2") {
			t.Errorf("want %q and no panic value in the log:\n%s", c.logged, &log)
		}
	}
}
