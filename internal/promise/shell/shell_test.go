package shell

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// oneScript is a file system that holds only /run.
type oneScript string

func (oneScript) Resolve(path string) string { return path }
func (oneScript) List(string) []string       { return nil }

func (s oneScript) Open(path string) (evidence.File, bool) {
	if path != "/run" {
		return evidence.File{}, false
	}
	return evidence.File{Text: string(s)}, true
}

func follow(ctx context.Context, script string) evidence.Trace {
	return Trace(ctx, Container{Argv: []Value{{Text: "/run"}}, Dir: "/", Files: oneScript(script)})
}

func saw(trace evidence.Trace, use evidence.AccessKind) bool {
	return slices.ContainsFunc(trace.Accesses, func(s evidence.Access) bool { return s.Kind == use })
}

// Each of these would exhaust the stack, the memory or the clock of an analysis without limits.
func TestRunawayScriptsEndInAVerdictOrAWarning(t *testing.T) {
	const n = 50_000
	var calls, pyCalls strings.Builder
	for i := range 40 {
		fmt.Fprintf(&calls, "f%d() { f%d; f%[2]d; }\n", i, i+1)
		fmt.Fprintf(&pyCalls, "def f%d():\n f%d()\n f%[2]d()\n", i, i+1)
	}
	for name, script := range map[string]string{
		"subshells":          strings.Repeat("( ", n),
		"substitutions":      strings.Repeat("$(a ", n) + strings.Repeat(")", n),
		"arithmetic":         "echo $((" + strings.Repeat("(", n) + "1" + strings.Repeat(")", n) + "))",
		"long sum":           "echo $((1" + strings.Repeat("+1", n) + "))",
		"long list":          "a" + strings.Repeat(" && a", n),
		"many statements":    strings.Repeat("a;", 10*n),
		"long test":          "[[ a" + strings.Repeat(" && a", n) + " ]]",
		"doubling":           "x=aaaa\n" + strings.Repeat("x=$x$x\n", 100),
		"replacement":        "x=aaaa\n" + strings.Repeat("x=${x//a/${x//a/$x}}\n", 20),
		"braces":             "echo " + strings.Repeat("{1..9}", 20),
		"padding":            "printf '%999999s' {1..999}",
		"fork bomb":          ":(){ :|:& };:",
		"eval of itself":     `x='eval "$x"'; eval "$x"`,
		"tree of calls":      calls.String() + "f0",
		"nested loops":       strings.Repeat("for i in 1 2 3; do ", 40) + "a" + strings.Repeat("; done", 40),
		"wrappers":           strings.Repeat("command ", 4000) + strings.Repeat("env ", 90),
		"python brackets":    "#!/bin/python\n" + strings.Repeat("(", n),
		"python doubling":    "#!/bin/python\nx='aaaa'\n" + strings.Repeat("x=x+x\n", 100),
		"python calls":       "#!/bin/python\n" + pyCalls.String() + "f0()",
		"python runs itself": "#!/bin/python\nos.system('/run')\nos.system('/run')",
		"node blocks":        "#!/bin/node\n" + strings.Repeat("if (a) {\n", n/10),
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if !strings.HasPrefix(script, "#!") {
				script += "\ncat " + evidence.StaticFile
			}
			trace := follow(t.Context(), script)
			runtime.ReadMemStats(&after)
			if !saw(trace, evidence.Read) && !saw(trace, evidence.NotAnalysed) {
				t.Errorf("got %+v", trace)
			}
			if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 1000 {
				t.Errorf("allocated %d MiB in all", allocated)
			}
		})
	}
}

func TestAWordThatCannotBeExpandedHidesNothingAfterIt(t *testing.T) {
	for _, line := range []string{
		`echo $((++a++))`,
		`x=$((++a++))`,
		`declare -A m; echo "${m[n -a]: $}" ${m[(1)]} ${m[!a]:=b}`,
	} {
		if trace := follow(t.Context(), line+"\ncat "+evidence.StaticFile); !saw(trace, evidence.Read) {
			t.Errorf("%s: got %+v", line, trace)
		}
	}
}

func TestALongScriptIsFollowedToItsEnd(t *testing.T) {
	var script strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&script, "v%d=$(yq .spec.f%d /kratix/input/object.yaml)\n", i%40, i)
		fmt.Fprintf(&script, "[ -z \"$v%d\" ] || echo \"$v%[1]d\" > /kratix/output/o.yaml\n", i%40)
	}
	trace := follow(t.Context(), script.String()+"cat "+evidence.StaticFile)
	if !saw(trace, evidence.Read) || len(trace.Accesses) != 1 {
		t.Errorf("got %+v", trace)
	}
}

func TestTraceStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if trace := follow(ctx, "true"); len(trace.Accesses) != 1 || trace.Accesses[0].By != "time ran out" {
		t.Errorf("got %+v", trace)
	}
}

// fuzz fails on any panic of this package's or package script's, which would fail a review.
func fuzz(f *testing.F, header func(string) string) {
	f.Fuzz(func(t *testing.T, code string) {
		defer func() {
			reason := recover()
			if _, stopped := reason.(abort); reason != nil && !stopped {
				panic(reason)
			}
		}()
		var trace evidence.Trace
		tracer := &tracer{ctx: t.Context(), trace: &trace, parsed: map[string]parsed{}}
		tracer.container = Container{Argv: []Value{{Text: "/run"}}, Dir: "/", Files: oneScript(header(code) + code)}
		tracer.run()
		if len(trace.Accesses) > maxAccesses {
			t.Errorf("%d accesses", len(trace.Accesses))
		}
	})
}

func FuzzShell(f *testing.F) {
	for _, seed := range []string{
		"f() { local a=(x $1); cat ${a[1]%.bak}; return 1; }; cd /kratix/output; f static/dependencies.yaml.bak || exit",
		`case $A in a|b) . /run x;& *) shift;; esac
while read -r l; do break; done <<EOF
$(yq '.spec["dependencies"]' /kratix/input/object.yaml)
EOF`,
		`[[ -f a && ! $b =~ c ]] && cp -rt /kratix/output a/* 2>&1 | xargs -I{} sh -c 'tar -xf {} -C .'
find . -name x -exec sed -e 1r\ a {} +`,
		`declare -A m=([a]=b); for ((i=0;i<2;i++)); do printf -v x %s "${m[a]:-$@}"; done
trap 'ln -s a b' EXIT; python3 -c 'x' <(ls) >a`,
	} {
		f.Add(seed)
	}
	fuzz(f, func(string) string { return "" })
}

// FuzzScript covers package script, with the language chosen by the first byte.
func FuzzScript(f *testing.F) {
	languages := []string{"python", "ruby", "node", "perl", "php", "go", "lua"}
	for _, seed := range []string{
		`import a.b as c
@x
def f(p, q=1):
  with open(f'{p}/x', mode='w') as g, h as i: return Path(p) / 'a%s' % q
if not os.getenv('A') in ('a',): f(sys.argv[1])`,
		"require_relative 'a'\ncase ENV['A']\nwhen :a\n  File.open(\"#{a}\") do |f|\n    puts <<~X unless `b`\n    X\nend",
		"const f = async (a) => { switch (a) { case 'x': fs.copyFileSync(`${a}`, [1][0]); default: throw new Error() } }\n" +
			"for (const x of y) f({a: 1})",
		"sub f { open(my $h, \"<$ENV{A}\") or die; }\n=pod\n=cut\nprint $a . \"${b}\";",
	} {
		for i := range languages {
			f.Add(string(rune('\t'+i)) + seed)
		}
	}
	fuzz(f, func(code string) string { return "#!/bin/" + languages[int((code + " ")[0])%len(languages)] + "\n" })
}
