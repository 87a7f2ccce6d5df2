package pyre

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/test/python"
)

var subjects = []string{
	"", "a", "b", "A", "ab", "ba", "aa", "aab", "abab", "a1", "a b", "a-b", "a\n", "é", "É", "{", "a{1",
}

// judge is the reference. A match on which Python itself breaks down is "unsettled".
const judge = `
def f(case):
    try:
        p = re.compile(case["pattern"])
    except (re.error, OverflowError, ValueError):
        return {"valid": False}
    try:
        return {"valid": True, "matches": [s for s in case["subjects"] if p.fullmatch(s)]}
    except SystemError:
        return {"valid": True, "unsettled": True}
`

func compareWithPython(t *testing.T, patterns []string) (valid int) {
	t.Helper()
	type question struct {
		Pattern  string   `json:"pattern"`
		Subjects []string `json:"subjects"`
	}
	type verdict struct {
		Valid     bool     `json:"valid"`
		Unsettled bool     `json:"unsettled"`
		Matches   []string `json:"matches"`
	}
	questions := make([]question, len(patterns))
	for i, pattern := range patterns {
		questions[i] = question{pattern, subjects}
	}
	for i, want := range python.Map[verdict](t, judge, questions...) {
		compiled, err := Compile(patterns[i])
		if (err == nil) != want.Valid {
			t.Errorf("%q: error %v, but Python finds it valid: %t", patterns[i], err, want.Valid)
		}
		if err != nil || !want.Valid || want.Unsettled {
			continue
		}
		valid++
		got := slices.DeleteFunc(slices.Clone(subjects), func(subject string) bool {
			matched, _ := compiled.FullMatch(subject)
			return !matched
		})
		if !slices.Equal(got, want.Matches) {
			t.Errorf("%q matches %q, but in Python %q", patterns[i], got, want.Matches)
		}
	}
	return valid
}

func TestPatternsOnWhichGoAndPythonDisagree(t *testing.T) {
	compareWithPython(t, []string{
		`^(?!stable/).*$`, `(?<=a)b`, `a(?<!b)b`, `(a)\1`, `(?P<x>a)(?P=x)`, `(a)?(?(1)b|a)`, `a\Z`, `a{,2}`, `a{1001}`,
		`(?>a|ab)b`, `a*+b`, `(?x) a b # c`, `(?#c)a`, `\u00e9`, `(?a)\w`, `(?i)é`, `\é`, `[\b]`, `(?P<é>a)`,
		`\pL`, `\Qa\E`, `(?<x>a)`, `a(?i)b`, `(?U)a`, `\x{61}`, `(?<=a+)b`, `(?<=a|bc)`, `[\d-a]`, `^*`, `(?P<1>a)`,
		`a{4294967294}`, `a{4294967295}`, `\400`, `\U00110000`, `(?a)(?u)`, `(?L)a`,
		`(?<=(a)\1)`, `(?(2)a)(b)`, `*`, `stable/(`, `a\`,
	})
}

func TestRandomPatternsAreJudgedAsPythonDoes(t *testing.T) {
	pieces := strings.Fields(`a a a b b A é 1 0 8 . - , # ^ $ | | * + ? * + ? { } {2} {1,2} {,1} {2,1} {1,} {,} {0}
		( ) [ [^ ] ] [a-b] [^a] \ \d \w \W \s
		\b \A \Z \1 \2 \01 \141 \x61 \x6 \u0061 \n \q \- \. (?i) (?x) (?s) (?m) (?a) (?P=n) (?#c) (? (?P (?-`)
	pieces = append(pieces, " ", "\n")
	openers := strings.Fields(`( ( (?: (?= (?! (?<= (?<! (?> (?P<n> (?(1) (?(n) (?i: (?-i: (?x: (?a: (?u: (?i-i:`)
	random := rand.New(rand.NewPCG(1, 2))
	var pattern func(depth int) string
	pattern = func(depth int) (text string) {
		for range random.IntN(5) {
			if depth < 3 && random.IntN(4) == 0 {
				text += openers[random.IntN(len(openers))] + pattern(depth+1) + ")"
			} else {
				text += pieces[random.IntN(len(pieces))]
			}
		}
		return text
	}
	patterns := make([]string, 20_000)
	for i := range patterns {
		patterns[i] = pattern(0)
	}
	if valid := compareWithPython(t, patterns); valid < len(patterns)/4 || valid > len(patterns)*3/4 {
		t.Errorf("%d of %d patterns are valid, which leaves one side hardly tested", valid, len(patterns))
	}
}

func TestLimits(t *testing.T) {
	_, err := Compile(strings.Repeat("(", 100_000))
	if err == nil || !strings.Contains(err.Error(), "nested over 200 deep") {
		t.Errorf("deep nesting: got %v", err)
	}
	for _, pattern := range []string{`(a+)+b`, `(){4000000000}b`} {
		compiled, err := Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := compiled.FullMatch(strings.Repeat("a", 60)); !errors.Is(err, ErrTooSlow) {
			t.Errorf("%s: got %v, want ErrTooSlow", pattern, err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`^(?!stable/)(?P<n>[\w-]{1,3}?)(?(n)\1|\N{DASH})(?<=a)$`, "main")
	f.Fuzz(func(t *testing.T, pattern, subject string) {
		compiled, err := Compile(pattern)
		if (err == nil) == (compiled == nil) {
			t.Fatalf("got %v and %v", compiled, err)
		}
		if err != nil {
			return
		}
		if matched, err := compiled.FullMatch(subject); matched && err != nil {
			t.Fatalf("an undecided match is reported as a match")
		}
	})
}
