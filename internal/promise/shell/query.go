package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

var (
	// queryOptions are the options of yq and jq that take one value.
	queryOptions     = []string{"-o", "-p", "-I", "--output-format", "--input-format", "--indent"}
	querySubcommands = []string{"e", "eval", "ea", "eval-all", "r", "read", "w", "write"}
)

// runQuery follows yq and jq: an expression, and the files that it is applied to.
func (t *tracer) runQuery(s *state, c *call) {
	var expressions []string
	var files []word
	for args := c.argv[1:]; len(args) > 0; args = args[1:] {
		switch arg := args[0].text; {
		case len(args) > 2 && (arg == "--arg" || arg == "--argjson"):
			args = args[2:]
		case len(args) > 2 && (arg == "--slurpfile" || arg == "--rawfile" || arg == "--argfile"):
			args = args[2:]
			t.read(s, c, args[0].text)
		case len(args) > 1 && arg == "--from-file":
			args = args[1:]
			expressions = append(expressions, t.read(s, c, args[0].text))
		case len(args) > 1 && slices.Contains(queryOptions, arg):
			args = args[1:]
		case strings.HasPrefix(arg, "-"), slices.Contains(querySubcommands, arg):
		case t.isFile(s, arg):
			files = append(files, args[0])
		default:
			expressions = append(expressions, arg)
		}
	}
	content := t.input(s, c, files)
	result := content
	for _, expression := range expressions {
		t.charge(16 * len(expression))
		for _, match := range loadCall.FindAllStringSubmatch(expression, -1) {
			name := match[1]
			if match[2] != "" {
				name = s.vars[match[2]].Str
			}
			if t.read(s, c, name) == evidence.WholeObject {
				t.applyQuery(c, evidence.WholeObject, expression[strings.Index(expression, match[0])+len(match[0]):])
			}
		}
		result = t.applyQuery(c, content, expression)
	}
	switch {
	case result == evidence.WholeObject, result == evidence.ObjectSpec:
	case strings.TrimSpace(content) == evidence.WholeObject && slices.Equal(expressions, []string{".kind"}) &&
		t.printsPromiseKind(c):
		result = "Promise"
	default:
		result = evidence.Unknown
	}
	c.out.print(result + "\n")
}

// printsPromiseKind reports whether a query for the object's kind prints the bare word Promise. jq quotes it unless
// told not to.
func (t *tracer) printsPromiseKind(c *call) bool {
	isRaw := strings.HasSuffix(c.name(), "yq") || slices.Contains(texts(c.argv), "-r")
	return isRaw && t.container.Env["KRATIX_WORKFLOW_TYPE"].Text == "promise"
}

// isFile tells a file from an expression. yq takes them in either order, and needs no expression.
func (t *tracer) isFile(s *state, arg string) bool {
	if strings.ContainsAny(arg, " \n\"(|=") {
		return false
	}
	resolved := t.resolve(s, arg)
	_, _, exists := t.open(s, resolved)
	return exists || strings.Contains(arg, "/") || strings.HasSuffix(arg, ".yaml") || strings.HasSuffix(arg, ".json") ||
		arg == evidence.Unknown || arg == "*"
}

var (
	loadCall = regexp.MustCompile(`\bload(?:_str)?\(\s*(?:"([^"]*)"|(?:str)?env\((\w+)\))\s*\)`)
	// These rewrite the ways to spell a path as .a.b, and then blank what is no path: strings, comments and deletions.
	quotedKey = regexp.MustCompile(`\.?\[\s*["'](\w+)["']\s*\]|\."(\w+)"`)
	notAPath  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|#.*|\bdel\([^)]*\)`)
	specPipe  = regexp.MustCompile(`\.spec\s*\|\s*\.`)
	// assigned is the field, or a part of it, as the target of an assignment.
	assigned = regexp.MustCompile(`\.dependencies(?:\[[^\]]*\]|\.\w+)*\s*[-+*|]?=([^=])`)
	// otherRoot is a first stage after which "." is no longer the Promise.
	otherRoot = regexp.MustCompile(
		`^\s*(?:load\("[^"]*"\)|\.(?:status|metadata)[\w.\[\]]*|select\(\.kind *!= *"Promise"\))\s*\|[^=]`)

	// The field, from the root or from a variable that may hold it.
	fromObject = regexp.MustCompile(`(?:^\.?|[^\w\].]\.|\$\w+\.)spec\.dependencies` + keyEnd)
	fromSpec   = regexp.MustCompile(`(?:^\.?|[^\w\].]\.)dependencies` + keyEnd)
)

const keyEnd = `(?:$|[^\w-])`

// applyQuery records a query of content for the dependencies, and returns what the expression yields.
func (t *tracer) applyQuery(c *call, content, expression string) string {
	field := fromObject
	switch {
	case strings.Contains(content, evidence.WholeObject):
		content = evidence.WholeObject
	case strings.Contains(content, evidence.ObjectSpec):
		content, field = evidence.ObjectSpec, fromSpec
	default:
		return evidence.Unknown
	}
	t.charge(16 * len(expression))
	if otherRoot.MatchString(expression) {
		return evidence.Unknown
	}
	expression = quotedKey.ReplaceAllString(strings.ReplaceAll(expression, "?", ""), ".$1$2")
	expression = strings.TrimSpace(specPipe.ReplaceAllString(notAPath.ReplaceAllString(expression, `""`), ".spec."))
	switch {
	case field.MatchString(assigned.ReplaceAllString(expression, ".x=$1")):
		t.record(evidence.Access{Kind: evidence.Query, At: c.at, By: c.name()})
	case expression == ".":
		return content
	case expression == ".spec" && content == evidence.WholeObject:
		return evidence.ObjectSpec
	}
	return evidence.Unknown
}
