package promise_test

import (
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/test/kratix"
)

func TestRealPromisesAreAdmitted(t *testing.T) {
	for _, d := range kratix.RealPromises(t) {
		p, err := promise.Decode(d.JSON)
		if err != nil {
			t.Fatal(d.Errorf("%v", err))
		}
		if report := (&promise.Checker{Mode: promise.Strict}).Check(t.Context(), p); report.Verdict != promise.Admit {
			t.Errorf("%s: %v", d.File, report.Findings)
		}
	}
}

func TestInnocentShellIsAdmitted(t *testing.T) {
	expect(t, promise.Admit, bash(map[string]string{
		"dependencies copied":         "cp -r /tmp/dependencies/* /kratix/output/; cp -r /dependencies /kratix/output",
		"status of the object":        "yq .status.dependencies " + object,
		"field deleted or set":        "yq 'del(.spec.dependencies)' " + object + "; yq '.spec.dependencies = []' " + object,
		"field in a string":           `yq '.message = "see .spec.dependencies"' ` + object,
		"field of another file":       "yq .spec.dependencies /chart/values.yaml",
		"output glob":                 `for f in /kratix/output/*.yaml; do yq -i .a=1 "$f"; done`,
		"everything in the output":    "ls -R /kratix/output; cat /kratix/output/*; find /kratix/output -type f | xargs wc",
		"its own subdirectories":      "cp -r /res/* /kratix/output; cat /kratix/output/*/*.yaml",
		"written":                     "mkdir -p " + dir + "; cp /deps.yaml " + file,
		"written, then read":          "echo a > " + file + "; " + edit,
		"appended to":                 "echo a >> " + file,
		"written by tee":              "helm template x | tee " + file + " >/dev/null; cat " + file,
		"written by an option":        "curl -sLo /dev/null -o " + file + " https://example.org/x; cat " + file,
		"written by an unknown tool":  "tool --output=" + file + "; cat " + file,
		"written in both branches":    "if tool; then a > " + file + "; else b > " + file + "; fi; cat " + file,
		"written if missing":          "[ -f " + file + " ] || tool > " + file + "; cat " + file,
		"written in a function":       `put() { cat /d.yaml > "$1"; }; (put ` + file + "); cat " + file,
		"written into the directory":  "cp /res/dependencies.yaml " + dir + "/; cat " + file,
		"unpacked into the directory": "tar -xzf /d.tgz -C " + dir + "; cat " + file,
		"a neighbour":                 "cat " + dir + "/other.yaml " + dir + "-site/dependencies.yaml " + file + ".bak",
		"another root":                "cat /app/static/dependencies.yaml; cd /tmp; cat static/dependencies.yaml",
		"cd in a subshell":            "(cd " + dir + "); cat dependencies.yaml",
		"comment":                     "# cat " + file + "\ntrue # " + file,
		"message":                     `echo "no longer reads ` + file + `"; printf '%s\n' ` + file + " >&2",
		"message in a function":       `log() { echo "[info] $*"; }; log cat ` + file,
		"here-document":               "cat <<EOF > /kratix/metadata/status.yaml\nmessage: cat " + file + "\nEOF",
		"quoted here-document":        "cat <<'EOF'\n$(cat " + file + ")\nEOF",
		"pattern":                     "grep -v " + file + " /list; sed 's|" + file + "|x|' /list",
		"removed":                     "rm -rf " + dir + " " + file,
		"only tested":                 "if [ -f " + file + " ]; then echo old Kratix; fi",
		"function never called":       "old() { cat " + file + "; }",
		"variable never used":         "OLD=" + file,
		"variable changed":            "f=" + file + "; f=/tmp/x; cat $f",
		"local variable":              "f=/tmp/x; g() { local f=" + file + "; }; g; cat $f",
		"after exit":                  "exit 0; cat " + file,
		"resource by grep":            `echo "$KRATIX_WORKFLOW_TYPE" | grep -q resource && yq .spec.dependencies ` + object,
		"resource by select":          `yq 'select(.kind != "Promise") | .spec.dependencies' ` + object,
		"downloaded by wget":          "wget -q -P " + dir + " $BASE/dependencies.yaml; cat " + file,
		"downloaded by curl":          "cd " + dir + "; curl -fsSLO https://example.org/dependencies.yaml; cat " + file,
		"directory filled by tools":   "ytt -f /t --output-files " + dir + "; helm pull x --untardir " + dir,
		"directory filled by kpt":     "kpt pkg get $URL " + dir,
		"directory filled by split":   "split -l 9 /all " + dir + "/",
		"listed for the log":          "ls -la " + dir + " 2>/dev/null || echo none",
		"endless loop":                "while true; do x=a$x; sleep 1; done",

		"dependencies written": lines(
			"helm template x > /kratix/output/dependencies.yaml",
			"cat /kratix/output/dependencies.yaml",
		),
		"another field of the object": lines(
			"yq '.spec.dependenciesVersion, .spec.api.spec.dependencies, .spec.dependencies_x' " + object,
		),
		"its own static directory": lines(
			"mkdir -p "+dir,
			"cp /site/index.yaml "+dir,
			"ls "+dir,
			"cat "+dir+"/*.yaml",
		),
		"value": lines(
			`yq -i '.path = "`+file+`"' /x.yaml`,
			"kubectl annotate ns a old="+file,
			"jq --arg p "+file+" . /x.json",
		),
		"resource branch": lines(
			`if [ "${KRATIX_WORKFLOW_TYPE:-}" = "resource" ]; then`,
			"  yq .spec.dependencies "+object,
			"fi",
		),
		"resource case": lines(
			"t=$KRATIX_WORKFLOW_TYPE",
			`case "$t" in promise) true;; *) yq .spec.dependencies `+object+";; esac",
		),
		"resource after promise": lines(
			"if [ $KRATIX_WORKFLOW_TYPE == promise ]; then",
			"  cp /d/* /kratix/output",
			"  exit 0",
			"fi",
			"yq .spec.dependencies "+object,
		),
		"resource by a function": lines(
			"is() {",
			`  test "$KRATIX_WORKFLOW_TYPE" = "$1"`,
			"}",
			"is resource && yq .spec.dependencies "+object,
		),
		"resource by a substitution": lines(
			`if [ "$(printenv KRATIX_WORKFLOW_TYPE)" != promise ]; then`,
			"  yq .spec.dependencies "+object,
			"fi",
		),
		"written by grouped options": lines(
			"curl -sSLo "+file+" https://example.org/x",
			"wget -qO "+file+" https://example.org/x",
		),
		"resource by the kind": lines(
			`if [ "$(yq .kind `+object+`)" != Promise ]; then`,
			"  yq .spec.dependencies "+object,
			"fi",
		),
		"resource by arithmetic": lines(
			"r=0",
			"[ $KRATIX_WORKFLOW_TYPE = resource ] && r=1",
			"if (( r )); then",
			"  yq .spec.dependencies "+object,
			"fi",
		),
		"field under another root": lines(
			"yq '.status.old | .spec.dependencies' "+object,
			`yq 'load("/p.yaml") | .spec.dependencies' `+object,
		),
		"field changed": lines(
			"yq '.spec.dependencies += [1] | .spec.dependencies[0].a = 1 | .spec.dependencies |= []' " + object,
		),
	}))
}

func TestInnocentImagesAreAdmitted(t *testing.T) {
	reader := sh("cat " + file)
	loaded := "o = yaml.safe_load(open('" + object + "'))"
	expect(t, promise.Admit, []pipeline{
		{
			name:  "names",
			files: kratix.Files{"/bin/configure-deps": sh("true")},
			spec:  "containers: [{name: dependencies, image: IMAGE, command: [configure-deps, dependencies]}]",
		},
		{
			name:   "files that nothing runs",
			script: sh("cat /README.md"),
			files:  kratix.Files{"/old.sh": reader, "/README.md": file, "/bin/old": compiled(file)},
		},
		{name: "CMD that command replaces", config: cmd("cat", file), inline: []string{"true"}},
		{
			name:   "CMD that args replace",
			config: v1.Config{Entrypoint: []string{"cat"}, Cmd: []string{file}},
			spec:   container("args: [/etc/hosts]"),
		},
		{
			name:   "replaced in an upper layer",
			config: cmd("/job"),
			files:  kratix.Files{"/job": reader},
			upper:  kratix.Files{"/job": compiled("")},
		},
		{
			name:   "whiteout",
			config: cmd("job"),
			files:  kratix.Files{"/usr/bin/job": reader, "/bin/job": sh("true")},
			upper:  kratix.Files{"/usr/bin/.wh.job": ""},
		},
		{
			name:   "opaque directory",
			script: sh("run-parts /steps"),
			files:  kratix.Files{"/steps/old": reader},
			upper:  kratix.Files{"/steps/.wh..wh..opq": "", "/steps/new": sh("true")},
		},
		{name: "link cycle", config: cmd("/a"), files: kratix.Files{"/a": "-> /b", "/b": "-> a"}},
		{
			name:   "variable that the Promise overrides",
			script: sh("cat $F"),
			config: v1.Config{Env: []string{"F=" + file}},
			spec:   container("env: [{name: F, value: /x}]"),
		},
		{name: "key that Kratix ignores", script: sh("true"), spec: container("_command: [cat, " + file + "]")},
		{
			name: "escaped Kubernetes variable",
			spec: container(`command: [cat, "$$(F)"]`, "env: [{name: F, value: "+file+"}]"),
		},
		{name: "earlier container wrote it", inline: []string{"cp /deps.yaml " + file, edit}},
		{
			name:   "earlier container copied a tree",
			files:  kratix.Files{"/res/static/dependencies.yaml": "a: b"},
			inline: []string{"cp -r /res/* /kratix/output", edit},
		},
		{
			name:       "mounted at the old path",
			configMaps: configMaps{"deps": {"dependencies.yaml": "a: b"}},
			spec: "volumes: [{name: d, configMap: {name: deps}}], " +
				container("command: [cat, "+file+"]", "volumeMounts: [{name: d, mountPath: "+dir+"}]"),
		},
		{name: "the user's own field", script: sh("yq .spec.dependencies " + object), workflow: "resource.configure"},
		{
			name:     "promise branch in a resource workflow",
			script:   sh(`[ "$KRATIX_WORKFLOW_TYPE" != promise ] || cat ` + file),
			workflow: "resource.configure",
		},
		{
			name:   "compiled, with other paths",
			config: cmd("/job"),
			files:  kratix.Files{"/job": compiled("/kratix/output/dependencies.yamlstatic/%s-dependencies.yaml")},
		},

		{name: "python comments and messages", script: python(
			`"""Used to`,
			"open('"+file+"')",
			`"""`,
			"# open('"+file+"')",
			"print('"+file+"')",
			"logging.info(f'not {x} "+file+"')",
		)},
		{name: "python writes, then reads", script: python(
			"os.makedirs('"+dir+"', exist_ok=True)",
			"with open('"+file+"', 'w') as f:",
			"    yaml.dump(x, f)",
			"open('"+file+"').read()",
		)},
		{name: "python pathlib writes", script: python(
			"p = Path('"+file+"')",
			"p.parent.mkdir(parents=True)",
			"p.write_text(x)",
		)},
		{name: "python function never called", script: python("def old():\n    open('" + file + "')")},
		{name: "python status", script: python(
			"p = yaml.safe_load(open('"+object+"'))",
			"print(p['status']['dependencies'], p['spec']['api']['spec']['dependencies'])",
		)},
		{name: "python resource branch", script: python(
			"def resource(o):",
			"    return o['spec']['dependencies']",
			"o = yaml.safe_load(open('"+object+"'))",
			"t = os.getenv('KRATIX_WORKFLOW_TYPE')",
			"if t == 'promise':",
			"    pass",
			"else:",
			"    resource(o)",
		)},
		{name: "python removes the field", script: python(
			loaded,
			"del o['spec']['dependencies']",
			"o['spec'].pop('dependencies', None)",
		)},
		{name: "python branch on the kind", script: python(
			loaded,
			"if o['kind'] == 'Promise':",
			"    sys.exit(0)",
			"print(o['spec']['dependencies'])",
		)},
		{name: "python conditional", script: python(
			loaded,
			"p = os.environ['KRATIX_WORKFLOW_TYPE'] == 'promise'",
			"d = [] if p else o['spec']['dependencies']",
			"d = not p and o['spec']['dependencies']",
		)},
		{name: "node conditional", script: node(
			"const o = yaml.load(fs.readFileSync('"+object+"'));",
			"const d = process.env.KRATIX_WORKFLOW_TYPE === 'promise' ? [] : o.spec.dependencies;",
		)},
		{name: "python early exit", script: python(
			"if sdk.is_promise_workflow():",
			"    sys.exit(0)",
			"yaml.safe_load(open('"+object+"'))['spec']['dependencies']",
		)},
		{name: "ruby comments and messages", script: ruby(
			"=begin",
			"File.read('"+file+"')",
			"=end",
			"# File.read('"+file+"')",
			"puts '"+file+"'",
			"puts <<~TEXT",
			"  File.read('"+file+"')",
			"TEXT",
		)},
		{name: "ruby writes", script: ruby(
			"File.open('"+file+"', 'w') do |f|",
			"  f.write(x)",
			"end",
			"File.write('"+file+"', x)",
		)},
		{name: "ruby resource branch", script: ruby(
			"o = YAML.load_file('"+object+"')",
			"case ENV['KRATIX_WORKFLOW_TYPE']",
			"when 'promise'",
			"  puts 1",
			"else",
			"  puts o['spec']['dependencies']",
			"end",
		)},
		{name: "node resource branch", script: node(
			"/* fs.readFileSync('"+file+"') */",
			"const o = yaml.load(fs.readFileSync('"+object+"'));",
			"if (process.env.KRATIX_WORKFLOW_TYPE === 'resource') {",
			"  use(o.spec.dependencies);",
			"}",
		)},
	})
}

func TestWhatAnUnseenImageMayDoIsOnlyADoubt(t *testing.T) {
	for _, script := range []string{
		"render-deps; " + edit,
		"cp -r /resources/* /kratix/output/; find " + dir + " -name '*.yaml' -exec cat {} +",
		"for f in /d/*; do envsubst < $f > " + dir + "/$(basename $f); done; " + edit,
		". /lib.sh; if is_resource; then yq .spec.dependencies " + object + "; fi",
	} {
		p := decode(t, kratix.Promise("cache", "promise.configure", kratix.Running("localhost/unseen", script)))
		if report := new(promise.Checker).Check(t.Context(), p); report.Verdict != promise.Warn {
			t.Errorf("%s: got %s, want a warning; findings: %v", script, report.Verdict, report.Findings)
		}
	}
}
