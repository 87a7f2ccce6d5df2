// Package panics turns a panic into an error, so that a bug which some input triggers fails one request
// and not the process. A recover protects only its own goroutine, so every goroutine that handles
// users' input needs one:
//
//	group.Go(panics.AsError(func() error { … }))
package panics
