package evidence

import (
	"bytes"
	"regexp"
)

// Target is what a Mention names.
type Target uint8

// The targets, from the most specific to the least.
const (
	NoTarget Target = iota
	TargetFile
	TargetDir
	TargetField
)

func (t Target) String() string {
	return [...]string{"", StaticFile, StaticDir, ".spec.dependencies"}[t]
}

// Mention is a place where text in any language names the static dependencies. The zero Mention is none.
type Mention struct {
	Target Target
	// Line counts from 1. It is 0 in a compiled program.
	Line int
}

var (
	// targets matches each Target. The file's directory may end one string and its name a later one, for code to join.
	targets = [...]*regexp.Regexp{
		TargetFile:  regexp.MustCompile(`static(?:/|/?(?:["']|\r?\n)(?s:.*)(?:["'})]|\$\w+)/?)dependencies\.yaml`),
		TargetDir:   regexp.MustCompile(`kratix/output/static/?(?:$|[^\w./-])`),
		TargetField: regexp.MustCompile(`\bspec[^\w:{\n]{1,4}(?:get\W\W)?dependencies\b|\bdependencies *\} = \S*spec\b`),
	}

	// remark matches text that never acts on a file. Its one group matches a string, in which no comment starts.
	remark = regexp.MustCompile(`(?m)` +
		// a line that only prints a message
		`^[ \t]*(?:echo|printf?|puts|log\w*(?:\.\w+)?|console\.\w+)[ (]+f?(?:"[^"(\n]*"|'[^'\n]*')[ );]*(?:>&2)?\r?$|` +
		// a block comment or a docstring
		`^[ \t]*(?s:/\*.*?\*/|""".*?"""|=begin.*?\n=end)|` +
		// a line comment
		`(?:^|[ \t])(?:#|//).*|` +
		`((?s:""".*?""")|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')`)
)

// FindMention returns the first place where text names its most specific target, outside comments and printed messages.
func FindMention(text []byte) Mention {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	// Other things have a spec and dependencies too, so the field's looser spellings count only beside Kratix's name.
	mayNameField := has(".spec.dependencies") || has("ratix") && has("dependencies")
	if !mayNameField && !ContainsPath(text) && !has("dependencies.yaml") {
		return Mention{}
	}
	code := blankRemarks(text)
	for _, target := range []Target{TargetFile, TargetDir, TargetField} {
		at := targets[target].FindIndex(code)
		if at != nil && (target != TargetField || mayNameField) {
			return Mention{Target: target, Line: 1 + bytes.Count(text[:at[0]], []byte("\n"))}
		}
	}
	return Mention{}
}

// blankRemarks returns a copy of text with zeros in place of comments and printed messages.
func blankRemarks(text []byte) []byte {
	code := bytes.Clone(text)
	for _, match := range remark.FindAllSubmatchIndex(text, -1) {
		if isString := match[2] >= 0; !isString {
			clear(code[match[0]:match[1]])
		}
	}
	return code
}
