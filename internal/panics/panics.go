package panics

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
)

// ErrPanic is the error that stands for a panic.
var ErrPanic = errors.New("internal error in Inlay; please report it with the stack trace from the log")

// AsError returns a function that calls f. If f panics, it logs the stack and returns ErrPanic.
func AsError(f func() error) func() error {
	return func() (err error) {
		defer func() {
			if value := recover(); value != nil {
				slog.Error("Recovered from a panic", "panic", describe(value), "stack", string(debug.Stack()))
				err = ErrPanic
			}
		}()
		return f()
	}
}

// describe gives only the type of a value that the runtime did not make, because it may quote a Secret.
func describe(value any) string {
	if err, ok := value.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("a value of type %T", value)
}
