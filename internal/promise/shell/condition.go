package shell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

func decided(s *state, truth bool) outcome {
	if truth {
		return outcome{ok: s}
	}
	return outcome{failed: s}
}

// test follows [[ … ]].
func (t *tracer) test(s *state, f frame, expr syntax.TestExpr) outcome {
	t.charge(maxWork / maxNesting / 16)
	switch e := expr.(type) {
	case *syntax.Word:
		return t.unary(s, "-n", t.literal(s, f, e))
	case *syntax.ParenTest:
		return t.test(s, f, e.X)
	case *syntax.UnaryTest:
		if e.Op == syntax.TsNot {
			return t.test(s, f, e.X).negated()
		}
		if operand, ok := e.X.(*syntax.Word); ok {
			return t.unary(s, e.Op.String(), t.literal(s, f, operand))
		}
	case *syntax.BinaryTest:
		if e.Op == syntax.AndTest || e.Op == syntax.OrTest {
			return t.andOr(e.Op == syntax.AndTest, t.test(s, f, e.X), func(s *state) outcome {
				return t.test(s, f, e.Y)
			})
		}
		left, okLeft := e.X.(*syntax.Word)
		right, okRight := e.Y.(*syntax.Word)
		switch op := e.Op.String(); {
		case !okLeft || !okRight:
		case op == "==" || op == "=":
			return t.match(s, t.literal(s, f, left), t.pattern(s, f, right))
		case op == "!=":
			return t.match(s, t.literal(s, f, left), t.pattern(s, f, right)).negated()
		default:
			return t.compare(s, t.literal(s, f, left), op, t.literal(s, f, right))
		}
	}
	return either(s)
}

// evalArithmetic returns the value of arithmetic that only tests numbers that are known, as in (( ! is_promise )).
func (t *tracer) evalArithmetic(s *state, f frame, expr syntax.ArithmExpr) (int, bool) {
	t.charge(maxWork / maxNesting / 16)
	number := map[bool]int{true: 1}
	switch e := expr.(type) {
	case *syntax.Word:
		w := t.literal(s, f, e)
		if v, ok := s.vars[w.text]; ok {
			w = word{text: v.Str, approximate: v.approximate || w.approximate}
		}
		n, err := strconv.Atoi(w.text)
		return n, err == nil && w.certain()
	case *syntax.UnaryArithm:
		n, ok := t.evalArithmetic(s, f, e.X)
		return number[n == 0], ok && e.Op == syntax.Not
	case *syntax.BinaryArithm:
		if e.Op == syntax.Eql || e.Op == syntax.Neq {
			a, okA := t.evalArithmetic(s, f, e.X)
			b, okB := t.evalArithmetic(s, f, e.Y)
			return number[(a == b) == (e.Op == syntax.Eql)], okA && okB
		}
	}
	return 0, false
}

// classicTest follows test and [ … ].
func (t *tracer) classicTest(s *state, args []word) outcome {
	t.charge(16 * len(args))
	for _, op := range []string{"-o", "-a"} {
		if i := slices.IndexFunc(args, func(w word) bool { return w.text == op }); i > 0 && len(args) > 3 {
			return t.andOr(op == "-a", t.classicTest(s, args[:i]), func(s *state) outcome {
				return t.classicTest(s, args[i+1:])
			})
		}
	}
	switch {
	case len(args) == 1:
		return t.unary(s, "-n", args[0])
	case len(args) > 1 && args[0].text == "!":
		return t.classicTest(s, args[1:]).negated()
	case len(args) == 2:
		return t.unary(s, args[0].text, args[1])
	case len(args) == 3:
		return t.compare(s, args[0], args[1].text, args[2])
	}
	return either(s)
}

func (t *tracer) unary(s *state, op string, operand word) outcome {
	switch op {
	case "-n", "-z":
		if operand.certain() {
			return decided(s, (operand.text == "") == (op == "-z"))
		}
	case "-a", "-e", "-f", "-s", "-r", "-w", "-d":
		return t.exists(s, operand.text)
	}
	return either(s)
}

// exists follows a test for a file. Whether the old file exists is left open, since that depends on Kratix's version.
func (t *tracer) exists(s *state, name string) outcome {
	if _, _, ok := evidence.MatchPath(t.resolve(s, name)); !ok {
		return either(s)
	}
	found := t.clone(s)
	found.guarded = true
	return outcome{found, s}
}

func (t *tracer) compare(s *state, left word, op string, right word) outcome {
	if !left.certain() || !right.certain() {
		return either(s)
	}
	switch op {
	case "=", "==", "!=":
		return decided(s, (left.text == right.text) == (op != "!="))
	case "=~":
		return t.matchRegexp(s, left.text, right.text)
	}
	a, errA := strconv.Atoi(left.text)
	b, errB := strconv.Atoi(right.text)
	truth, ok := map[string]bool{"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b,
		"-ge": a >= b}[op]
	if errA != nil || errB != nil || !ok {
		return either(s)
	}
	return decided(s, truth)
}

func (t *tracer) match(s *state, subject, glob word) outcome {
	switch {
	case glob.text == "*":
		return outcome{ok: s}
	case !subject.certain() || !glob.certain():
		return either(s)
	case !strings.ContainsAny(glob.text, `*?[\(`):
		return decided(s, subject.text == glob.text)
	}
	expr, err := pattern.Regexp(glob.text, pattern.EntireString|pattern.ExtendedOperators)
	if err != nil {
		return either(s)
	}
	return t.matchRegexp(s, subject.text, expr)
}

func (t *tracer) matchRegexp(s *state, subject, expr string) outcome {
	const longest = 256
	if len(subject) > longest || len(expr) > longest || strings.Contains(expr, "{") {
		return either(s)
	}
	t.charge(32 * len(expr))
	matched, err := regexp.MatchString(expr, subject)
	if err != nil {
		return either(s)
	}
	return decided(s, matched)
}
