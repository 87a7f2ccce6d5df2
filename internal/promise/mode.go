package promise

import (
	"errors"
	"strings"
)

// Mode says how findings turn into a verdict. It is a command-line flag value.
type Mode string

// The modes. The zero Mode acts as Enforce.
const (
	Enforce  Mode = "Enforce" // readers are rejected, and all else is warned of
	WarnOnly Mode = "Warn"    // nothing is rejected
	Strict   Mode = "Strict"  // warnings are rejected too
)

func (m *Mode) String() string { return string(*m) }

// Type names the value in help text.
func (*Mode) Type() string { return "mode" }

// Set parses a mode's name, in any case.
func (m *Mode) Set(name string) error {
	for _, known := range []Mode{Enforce, WarnOnly, Strict} {
		if strings.EqualFold(name, string(known)) {
			*m = known
			return nil
		}
	}
	return errors.New("must be Enforce, Warn or Strict")
}
