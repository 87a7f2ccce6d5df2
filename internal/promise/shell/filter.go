package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// runFilter follows sed, grep and awk, whose first operand is a program and no file.
func (t *tracer) runFilter(s *state, c *call, name string) {
	var files []word
	hasProgram := false
	for args := c.argv[1:]; len(args) > 0; args = args[1:] {
		switch arg := args[0].text; {
		case len(args) > 1 && (arg == "-e" || arg == "-f" || arg == "--expression" || arg == "--regexp"):
			args, hasProgram = args[1:], true
			t.filterProgram(s, c, name, args[0].text)
			if arg == "-f" {
				t.filterProgram(s, c, name, t.read(s, c, args[0].text))
			}
		case len(args) > 1 && strings.HasSuffix(name, "awk") && (arg == "-v" || arg == "-F"),
			len(args) > 1 && strings.HasSuffix(name, "grep") && slices.Contains([]string{"-A", "-B", "-C", "-m"}, arg):
			args = args[1:]
		case strings.HasPrefix(arg, "-") && arg != "-":
			hasProgram = hasProgram || strings.HasPrefix(arg, "--expression=") || strings.HasPrefix(arg, "--regexp=")
		case !hasProgram:
			hasProgram = true
			t.filterProgram(s, c, name, arg)
		default:
			files = append(files, args[0])
		}
	}
	t.passThrough(s, c, files, true)
}

// grepStatus decides whether a plain word is found in known input, as in echo $KRATIX_WORKFLOW_TYPE | grep -q resource.
func (t *tracer) grepStatus(s *state, c *call) outcome {
	args := slices.DeleteFunc(slices.Clone(c.argv[1:]), func(w word) bool {
		return strings.Trim(w.text, "-qEFs") == ""
	})
	line := word{text: strings.TrimSpace(c.stdin)}
	// Only Kratix's own words are trusted to be the whole input: other text may be one branch's output.
	if len(args) != 1 || !args[0].certain() || line.text != "promise" && line.text != "resource" {
		return either(s)
	}
	if strings.Trim(args[0].text, "^$abcdefghijklmnopqrstuvwxyz") != "" {
		return either(s)
	}
	return t.matchRegexp(s, line.text, args[0].text)
}

// sedRead matches sed's r command, after an address or at the start of a command.
var sedRead = regexp.MustCompile(`(?m)(?:^|[/$0-9;{]) *r +(\S+)$`)

// filterProgram finds the files that a sed or awk program reads by itself.
func (t *tracer) filterProgram(s *state, c *call, name, program string) {
	t.charge(len(program))
	switch {
	case strings.HasSuffix(name, "sed"):
		if match := sedRead.FindStringSubmatch(program); match != nil {
			t.read(s, c, match[1])
		}
	case strings.HasSuffix(name, "awk") && strings.Contains(program, "getline") &&
		evidence.ContainsPath([]byte(program)):
		t.recordAccess(s, c, evidence.StaticFile, evidence.Unclear)
	}
}
