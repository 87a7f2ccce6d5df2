package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// output gathers what a command prints.
type output struct {
	text []byte
	// discarded marks /dev/null.
	discarded bool
	// isLog marks the container's own output, which no command reads.
	isLog bool
}

func (o *output) print(text string) {
	if len(o.text)+len(text) > maxText {
		text = evidence.Unknown
	}
	o.text = append(o.text, text...)
}

func (o *output) String() string { return string(o.text) }

func (t *tracer) echo(c *call) {
	args := c.argv[1:]
	for len(args) > 0 && slices.Contains([]string{"-n", "-e", "-E", "-ne", "-en"}, args[0].text) {
		args = args[1:]
	}
	c.out.print(strings.Join(texts(args), " ") + "\n")
}

// wideField matches a verb that could pad its value without bound.
var wideField = regexp.MustCompile(`%[^a-zA-Z%]*[0-9]{3}`)

func (t *tracer) printf(s *state, c *call) {
	args, into := c.argv[1:], ""
	if len(args) > 2 && args[0].text == "-v" {
		into, args = args[1].text, args[2:]
	}
	args = operands(args)
	if len(args) == 0 {
		return
	}
	out := new(output)
	format, values := args[0].text, texts(args[1:])
	for {
		t.charge(len(format))
		if wideField.MatchString(format) {
			out.print(evidence.Unknown)
			break
		}
		text, used, err := expand.Format(&expand.Config{}, format, values)
		if err != nil {
			text = evidence.Unknown
		}
		out.print(text)
		values = values[min(used, len(values)):]
		if used == 0 || len(values) == 0 {
			break
		}
	}
	if into != "" {
		s.set(into, word{text: out.String(), approximate: true})
	} else {
		c.out.print(out.String())
	}
}
