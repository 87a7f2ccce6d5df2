package render

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/format"
	"github.com/inlay-k8s/inlay/test/oslo"
	"github.com/inlay-k8s/inlay/test/python"
)

// These tests give random values to the writers and ask the real parsers what they read.

var fragments = []string{
	"a", "word", "B_1", ".", " ", " ", "\t", "\n", "\n", "\r", `"`, "'", `\`, "$", "$", "{", "}", "%", "%(", ")s", "#",
	";", "=", ":", ",", "[", "]", "é", "密", "😀", "\u00a0", "\u0085", "\u2028", "\u001c", "\u000c", "\u017f", "\ufeff",
	"\x00", "\x7f", "1", "-", "!", "@", "*", "~", "no", "null", "1e3", "1:30", "(", ")", "`", `"""`, "à", `\n`, `\s`,
	`\u`, "p",
}

func randomText(random *rand.Rand) string {
	var b strings.Builder
	for range random.IntN(7) {
		b.WriteString(fragments[random.IntN(len(fragments))])
	}
	return b.String()
}

// trial is a value as a layer gives it, and what the service must read.
type trial struct {
	given, want any
}

// randomString gives text by one of the routes that it can take. refers matches inline text that holds a reference.
func randomString(random *rand.Rand, values map[Ref][]byte, refers *format.References) trial {
	s := randomText(random)
	ref := Ref{Kind: Secret, Name: "s", Key: fmt.Sprint(len(values))}
	fromSecret := map[string]any{"secretKeyRef": map[string]string{"name": ref.Name, "key": ref.Key}}
	resolved, _ := refers.Resolve(format.Inline(s))
	switch route := random.IntN(4); {
	case route == 0:
		values[ref] = []byte(s)
		return trial{fromSecret, trimNewline(s)}
	case route == 1:
		values[ref] = []byte(s)
		return trial{
			map[string]any{"template": `a\{p}$`, "values": map[string]any{"p": fromSecret}},
			`a\` + trimNewline(s) + "$",
		}
	case route == 2 && len(resolved.References()) == 0:
		return trial{s, trimNewline(s)}
	}
	return trial{map[string]string{"literal": s}, trimNewline(s)}
}

// sift renders each trial alone, and then all that were accepted together.
func sift(
	t *testing.T, in Input, trials map[string]trial, wrap func(map[string]any) any,
) (content []byte, want map[string]any) {
	t.Helper()
	accepted, want := map[string]any{}, map[string]any{}
	for key, trial := range trials {
		in.Layers = []Layer{{Config: podconfig.KeyOf("a"), File: "f", Conf: marshal(wrap(map[string]any{key: trial.given}))}}
		refusals := File(in).Findings.Refusals()
		if len(refusals) == 0 {
			accepted[key], want[key] = trial.given, trial.want
		} else if !strings.Contains(refusals[0].Path, key) && in.Format != v1alpha1.FormatRedis ||
			len(refusals[0].Message) < 20 {
			t.Errorf("%q is refused without its path and a reason: %s", trial.given, refusals[0])
		}
	}
	t.Logf("%d of %d values were accepted", len(accepted), len(trials))
	if len(accepted) < len(trials)/3 {
		t.Errorf("only %d of %d values were accepted", len(accepted), len(trials))
	}
	in.Layers[0].Conf = marshal(wrap(accepted))
	return mustRender(t, in).Content, want
}

func compare(t *testing.T, want, got map[string]any) {
	t.Helper()
	for key, value := range want {
		if !cmp.Equal(value, got[key]) {
			t.Fatalf("%s reads back as %q, want %q", key, got[key], value)
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d options were read, but %d were set", len(got), len(want))
	}
}

func inSection(name string) func(map[string]any) any {
	return func(options map[string]any) any { return map[string]any{name: options} }
}

func TestOsloReadsBackTenThousandValues(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	in := Input{Values: map[Ref][]byte{}, Comments: v1alpha1.CommentsNone}
	trials := map[string]trial{}
	var opts []string
	for i := range 10_000 {
		kind, next := "string value", randomString(random, in.Values, format.Dollars)
		switch i % 10 {
		case 0, 1:
			kind = []string{"list value", "multi valued"}[i%2]
			given, want := []any{}, []any{}
			for range random.IntN(3) {
				item := randomString(random, in.Values, format.Dollars)
				given, want = append(given, item.given), append(want, item.want)
			}
			next = trial{given, want}
		case 2:
			key := "k" + randomText(random)
			kind, next = "dict value", trial{map[string]any{key: next.given}, map[string]any{key: next.want}}
		case 3:
			n := float64(random.Int64N(1<<random.IntN(53))) * float64(1-2*random.IntN(2))
			kind, next = "integer value", trial{n, n}
		case 4:
			f := random.NormFloat64() * []float64{1e-9, 1, 1e9}[random.IntN(3)]
			kind, next = "floating point value", trial{f, f}
		}
		name := fmt.Sprint("o", i)
		trials[name], opts = next, append(opts, fmt.Sprintf(`{"dest":%q,"type":%q}`, name, kind))
	}
	generator := []byte(`{"options":{"s":{"opts":[` + strings.Join(opts, ",") + `]}}}`)
	in.Schema = loadSchema("random", generator)

	content, want := sift(t, in, trials, inSection("s"))
	config := oslo.Read(t, generator, content)
	got := map[string]any{}
	for key := range config.Lines {
		got[strings.TrimPrefix(key, "s.")] = config.Values[key]
	}
	compare(t, want, got)
}

// pythonReaders has, for each format, Python that returns the options of one part of the file at path.
var pythonReaders = map[v1alpha1.Format]string{
	v1alpha1.FormatINI: `
    import configparser
    parser = configparser.RawConfigParser()
    parser.read(path)
    return dict(parser["s"])`,
	v1alpha1.FormatPaste: `
    from paste.deploy import appconfig
    from oslo_config import cfg
    cfg.ConfigOpts()(["--config-file", path])
    return appconfig("config:" + path).local_conf`,
	v1alpha1.FormatLogging: `
    import logging.config
    logging.config.fileConfig(path)
    formats = {h.name: h.formatter.datefmt for h in logging.root.handlers if h.formatter}
    loggers = logging.root.manager.loggerDict
    return formats | {name: l.handlers[0].name for name, l in loggers.items() if getattr(l, "handlers", None)}`,
	v1alpha1.FormatPolicy: `
    from oslo_policy import policy
    return policy.parse_file_contents(open(path).read())`,
	v1alpha1.FormatYAML: `
    return yaml.safe_load(open(path))`,
	v1alpha1.FormatJSON: `
    return json.load(open(path))`,
	v1alpha1.FormatTOML: `
    import tomllib
    return tomllib.load(open(path, "rb"))`,
}

// withFile runs the body of a Python function on each content, saved at path.
func withFile[Out any](t *testing.T, body string, contents ...[]byte) []Out {
	t.Helper()
	for _, module := range []string{"oslo_policy", "paste.deploy"} {
		if strings.Contains(body, module) {
			oslo.Require(t, module)
		}
	}
	return python.Map[Out](t, "import base64, tempfile\ndef read(path):"+body+`
def f(content):
    with tempfile.NamedTemporaryFile() as file:
        file.write(base64.b64decode(content))
        file.flush()
        return read(file.name)`, contents...)
}

func TestOtherParsersReadBack(t *testing.T) {
	flat := func(options map[string]any) any { return options }
	for name, test := range map[string]struct {
		in     Input
		refers *format.References
		wrap   func(map[string]any) any
	}{
		"ini": {Input{Format: v1alpha1.FormatINI}, nil, inSection("s")},
		"paste": {
			Input{Format: v1alpha1.FormatPaste, Base: []byte("[app:main]\npaste.app_factory = builtins:dict\n")},
			format.Percents, inSection("app:main"),
		},
		"policy":      {Input{Format: v1alpha1.FormatPolicy}, nil, flat},
		"policy.json": {Input{Format: v1alpha1.FormatPolicy, Path: "policy.json"}, nil, flat},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(3, 4))
			test.in.Values = map[Ref][]byte{}
			trials := map[string]trial{}
			for i := range 1500 {
				trials[fmt.Sprint("o", i)] = randomString(random, test.in.Values, test.refers)
			}
			content, want := sift(t, test.in, trials, test.wrap)
			compare(t, want, withFile[map[string]any](t, pythonReaders[test.in.Format], content)[0])
		})
	}
}

func TestAYAMLBaseKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	base := []byte(`plain: [on, No, ~, 0440, 1_000, 1:30, 1e3, 1.0, .inf, 2001-01-01, 0x1f, "1", 'a''b', a b, "", !!str 1,
  !!float 1, !!binary aGk=, <<x]
empty: {a: , b: ! }
bang: !
80: port
on: key
blocks:
  - |+
     kept

  - >-
    folded
      more

    end
  - plain
    folded

    text
anchor: &a {x: 1}
merged: {x: 0, <<: *a, y: *a}
`)
	content := mustRender(t, Input{
		Format: v1alpha1.FormatYAML,
		Base:   base,
		Layers: layers(`absent: {unset: true}`),
	}).Content
	got := withFile[string](t, "\n    return repr(yaml.safe_load(open(path)))", base, content)
	if got[0] != got[1] {
		t.Errorf("PyYAML reads\n%s\nfrom the base, but\n%s\nfrom\n%s", got[0], got[1], content)
	}
}

func TestLoggingReadsBack(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 8))
	in := Input{Format: v1alpha1.FormatLogging, Values: map[Ref][]byte{}}
	file, want := map[string]any{}, map[string]any{}
	var names, loggers []string
	for i := range 500 {
		name, date, qualname := fmt.Sprint("o", i), randomString(random, in.Values, nil), randomString(random, in.Values,
			format.Percents)
		sections := map[string]any{
			"formatter_" + name: map[string]any{"datefmt": date.given, "format": "%(message)s"},
			"handler_" + name:   map[string]any{"class": "NullHandler", "formatter": name, "level": "INFO"},
		}
		// datefmt is read raw, and qualname is interpolated. Python gives a meaning to dots and to no name.
		logger, _ := qualname.want.(string)
		if _, taken := want[logger]; !taken && logger != "" && !strings.Contains(logger, ".") {
			sections["logger_"+name] = map[string]any{"qualname": qualname.given, "handlers": []string{name}, "propagate": false}
		}
		in.Layers, in.BaseUnknown = []Layer{{Conf: marshal(sections)}}, true
		if File(in).Content == nil {
			continue
		}
		maps.Copy(file, sections)
		names, want[name] = append(names, name), date.want
		if sections["logger_"+name] != nil {
			loggers, want[logger] = append(loggers, name), name
		}
	}
	if len(loggers) < 100 {
		t.Errorf("only %d loggers were accepted", len(loggers))
	}
	file["formatters"], file["handlers"] = map[string]any{"keys": names}, map[string]any{"keys": names}
	file["loggers"], file["logger_root"] = map[string]any{"keys": append(loggers, "root")}, map[string]any{
		"handlers": names,
	}
	in.Layers, in.BaseUnknown = []Layer{{Conf: marshal(file)}}, false
	compare(t, want, withFile[map[string]any](t, pythonReaders[in.Format], mustRender(t, in).Content)[0])
}

// TestParsersAgree gives random files to our parsers and the real ones, and then edits those that load.
func TestParsersAgree(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(9, 10))
	starts := []string{"a = ", "b:", "c=", "d = ", "  e = ", "   ", "\t", "#", " ;", "", "[t]", "[T]", " [u]"}
	var files [][]byte
	for range 1000 {
		file := "[s]\n"
		for range random.IntN(6) {
			file += starts[random.IntN(len(starts))]
			if !strings.HasSuffix(file, "]") && random.IntN(2) == 0 {
				file += strings.NewReplacer("\n", "", "\r", "").Replace(randomText(random))
			}
			file += []string{"\n", "\n", "\r\n", "\r"}[random.IntN(4)]
		}
		files = append(files, []byte(file))
	}
	for name, body := range map[v1alpha1.Format]string{
		v1alpha1.FormatOslo: `
    from oslo_config import cfg
    sections = {}
    parser = cfg.ConfigParser(path, {})
    parser._add_normalized(sections)
    try: parser.parse()
    except cfg.ParseError: return None
    return {s + "." + k: v for s in sections for k, v in sections[s].items()}`,
		v1alpha1.FormatLogging: `
    import configparser
    parser = configparser.RawConfigParser()
    try: parser.read(path)
    except (configparser.Error, AttributeError): return None
    return {s + "." + k: [v] for s in parser.sections() for k, v in parser[s].items()}`,
	} {
		oslo.Require(t, "oslo_config")
		var edited [][]byte
		for _, file := range files {
			in := Input{
				Format:      name,
				Base:        file,
				BaseUnknown: true,
				Comments:    v1alpha1.CommentsSet,
				Layers:      layers(`s: {a: new, b: {unset: true}, z: added}`),
			}
			if len(edited)%2 == 0 {
				in.Comments = v1alpha1.CommentsNone
			}
			edited = append(edited, append([]byte{}, File(in).Content...))
		}
		read := withFile[map[string][]string](t, body, append(edited, files...)...)
		for i, file := range files {
			want, d := read[len(files)+i], fileFormats[name].syntax.(*format.Dialect).ParseFile(file)
			if (want == nil) != (len(d.Problems) > 0) {
				t.Fatalf("%s: %q has the faults %v, but Python reads %q", name, file, d.Problems, want)
			}
			if want == nil {
				continue
			}
			got := map[string][]string{}
			for e := range d.Options() {
				got[e.ID.Section+"."+e.ID.Name] = append(got[e.ID.Section+"."+e.ID.Name], e.Values...)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%s: %q: %s", name, file, diff)
			}
			want["s.a"], want["s.z"] = []string{"new"}, []string{"added"}
			delete(want, "s.b")
			if diff := cmp.Diff(want, read[i]); diff != "" {
				t.Fatalf("%s: %q became %q: %s", name, file, edited[i], diff)
			}
		}
	}
}
