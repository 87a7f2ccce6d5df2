package promise_test

import (
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/test/kratix"
)

const edit = `yq -i '.metadata.labels.edited = "yes"' ` + file

func TestTheKnownReaderIsRejectedInItsThreeForms(t *testing.T) {
	expect(t, promise.Reject, []pipeline{
		{
			name: "in CMD",
			config: cmd("sh", "-c",
				"kubectl create namespace x-${VERSION} --dry-run=client -oyaml > /kratix/output/ns.yaml; "+edit),
			at: "image CMD[2]:1",
		},
		{
			name:   "in a script",
			config: cmd("sh", "-c", "./execute-pipeline"),
			files:  kratix.Files{"/execute-pipeline": sh("set -eux\n" + edit)},
			at:     "/execute-pipeline:3",
		},
		{name: "behind a test", script: sh("if [ -f " + file + " ]; then\n  " + edit + "\nfi"), at: "/run:3"},
	})
}

func TestShellReadersAreRejected(t *testing.T) {
	expect(t, promise.Reject, bash(map[string]string{
		"variable":                    "f=" + file + "; cat \"$f\"",
		"variables joined":            `base=/kratix; out=$base/output; name=dependencies; head "${out}/static/${name}.yaml"`,
		"default of a variable":       `cat "${DEPS:-` + file + `}"`,
		"assigned default":            `: "${OUT:=/kratix/output}"; cat $OUT/static/dependencies.yaml`,
		"suffix removed":              `f=` + file + `.bak; cat "${f%.bak}"`,
		"replaced":                    `f=/kratix/input/static/dependencies.yaml; cat "${f/input/output}"`,
		"indirect":                    `a=` + file + `; b=a; cat "${!b}"`,
		"array":                       `files=(/etc/hosts ` + file + `); wc -l "${files[@]}"`,
		"associative array":           `declare -A p=([deps]=` + file + `); cat "${p[deps]}"`,
		"braces":                      `cp /kratix/output/{static/dependencies,all}.yaml`,
		"split quotes":                `cat /kratix/out"put"/'static'/dependencies\.yaml`,
		"one of two values":           `f=/tmp/x; if [ -n "$(date)" ]; then f=` + file + `; fi; cat $f`,
		"cd":                          "cd /kratix/output/static && cat dependencies.yaml",
		"cd in steps":                 "cd /kratix; cd output || exit 1; grep -c kind ./static/dependencies.yaml",
		"dots":                        "cd /kratix/input; cat ../output//static/./dependencies.yaml",
		"pushd and popd":              "cd /kratix/output; pushd /tmp; popd; cat static/dependencies.yaml",
		"glob":                        "cat " + dir + "/*.yaml",
		"glob in the directory":       "cat /kratix/output/*/dependencies.yaml",
		"loop over a glob":            `for f in ` + dir + `/*; do sed -i s/a/b/ "$f"; done`,
		"loop over names":             `for n in crds dependencies; do cat "` + dir + `/$n.yaml"; done`,
		"input redirection":           "envsubst < " + file + " > /kratix/output/all.yaml",
		"while read":                  `while read -r line; do echo "$line"; done < ` + file,
		"substituted redirection":     "all=$(<" + file + ")",
		"descriptor":                  "exec 3< " + file,
		"backquotes":                  "n=`grep -c kind " + file + "`",
		"in a printed substitution":   `echo "have $(wc -l < ` + file + `) lines"`,
		"process substitution":        "diff <(sort " + file + ") /tmp/old",
		"here-document substitution":  "cat > /kratix/output/x.yaml <<EOF\n$(cat " + file + ")\nEOF",
		"here-document as a script":   "sh <<'EOF'\nf=" + file + "\ncat $f\nEOF",
		"script that it writes":       "cat > /tmp/s <<EOF\ncat " + file + "\nEOF\nchmod +x /tmp/s; /tmp/s",
		"sourced from standard input": "source /dev/stdin <<< 'cat " + file + "'",
		"piped into a shell":          "echo 'cat " + file + "' | bash",
		"eval":                        `c="cat ` + file + `"; eval "$c"`,
		"command in a variable":       `YQ="yq eval"; $YQ . ` + file,
		"function":                    `label() { local f=$1; yq -i .a=1 "$f"; }; label ` + file,
		"function that prints a path": `deps() { echo ` + file + `; }; cat "$(deps)"`,
		"function that shifts":        `each() { while [ $# -gt 0 ]; do cat "$1"; shift; done; }; each /a /b ` + file,
		"trap":                        "trap 'cp " + file + " /tmp' EXIT",
		"dirname":                     `cat "$(dirname /kratix/output/x)/static/dependencies.yaml"`,
		"printf":                      `cat "$(printf '%s/%s' ` + dir + ` dependencies.yaml)"`,
		"wrappers":                    "exec env A=b timeout 5 busybox cat " + file,
		"nested shell":                `bash -euo pipefail -c 'cat "$1"' sh ` + file,
		"exported to a child":         `export F=` + file + `; sh -c 'cat $F'`,
		"find and exec":               "find " + dir + " -name '*.yaml' -exec cat {} +",
		"find by name, and xargs":     "find /kratix/output -name dependencies.yaml | xargs cat",
		"echo and xargs":              "echo " + file + " | xargs -I{} cp {} /tmp/x",
		"directory copied":            "cp -r " + dir + " /tmp/deps",
		"directory listed":            "ls " + dir,
		"directory archived":          "tar -czf /tmp/d.tgz -C /kratix/output static",
		"moved":                       "mv " + file + " /kratix/output/",
		"link that it makes":          "ln -s " + dir + " /tmp/d; cat /tmp/d/dependencies.yaml",
		"kubectl":                     "kubectl apply --filename=" + file,
		"kubectl from-file":           "kubectl create configmap d --from-file=all=" + file,
		"kustomize":                   "cd " + dir + "; kustomize build .",
		"dd":                          "dd if=" + file + " of=/tmp/x",
		"yq load":                     `yq -n 'load("` + file + `")'`,
		"sed r":                       "sed '/MARK/r " + file + "' /template",
		"awk":                         "awk -F : '{print $1}' " + file,
		"perl in place":               "perl -pi -e s/a/b/ " + file,
		"read and written back":       "sed s/a/b/ " + file + " > /tmp/x && mv /tmp/x " + file,
		"read and overwritten":        "cat " + file + " | sed s/a/b/ | tee " + file,
		"written only afterwards":     "cat " + file + "; echo a > " + file,
		"only the directory made":     "mkdir -p " + dir + "; cat " + file,
		"a neighbour written":         "echo a > " + dir + "/other.yaml; cat " + file,
		"promise branch":              `if [[ $KRATIX_WORKFLOW_TYPE == prom* ]]; then cat ` + file + "; fi",
		"promise case":                "case $KRATIX_WORKFLOW_TYPE in resource) exit 0;; promise) cat " + file + ";; esac",
		"after an early exit":         "[ -e " + file + " ] || exit 0; cat " + file,
		"failure ignored":             "cat " + file + " 2>/dev/null || true",
		"before a syntax error":       "cat " + file + "\nif then fi",
		"python inline":               `python3 -c 'print(open("` + file + `").read())'`,
		"object":                      "yq '.spec.dependencies[] | split_doc' " + object,
		"object through a pipe":       "cat " + object + ` | yq -o json | jq '.spec["dependencies"]'`,
		"object in a variable":        `o=$(cat ` + object + `); echo "$o" | yq '.spec | .dependencies'`,
		"object in two queries":       "yq .spec " + object + " | yq .dependencies",
		"object copied":               "cp " + object + " /tmp/p.yaml; cd /tmp; yq e '.spec.dependencies | length' p.yaml",
		"object redirected":           "yq .spec.dependencies < " + object,
		"continued line":              "yq eval \\\n  --inplace '.a = 1' \\\n  " + file,
		"expression in a variable":    `q=.spec.dependencies; yq "$q" < ` + object,
		"lines of a listing":          `find ` + dir + ` -type f | while read -r f; do yq . "$f"; done`,
		"object changed, then taken":  `yq '.spec.dependencies[].a = 1 | .spec.dependencies[]' ` + object,
		"listing that may fail":       "for f in $(ls " + dir + " || true); do echo $f; done",
		"uploaded":                    "curl -O -T " + file + " https://example.org/x",
		"object popped in python":     `python3 -c 'd = yaml.safe_load(open("` + object + `"))["spec"].pop("dependencies")'`,
		"item popped in python":       `python3 -c 'yaml.safe_load(open("` + object + `"))["spec"]["dependencies"].pop(0)'`,
		"object in yq 3":              "yq r " + object + " spec.dependencies",

		"key with hyphens": lines(
			"declare -A p=([static-deps-file]="+file+" [other-file]=/tmp/x)",
			`cat "${p[static-deps-file]}"`,
		),
		"late round of a loop": lines(
			"i=0",
			"while [ $i -lt 100 ]; do",
			"  if [ $i = 50 ]; then",
			"    cat "+file,
			"  fi",
			"  i=$((i+1))",
			"done",
		),
		"written in the other branch": lines(
			`if [ "$KRATIX_WORKFLOW_TYPE" = resource ]; then`,
			"  echo a > "+file,
			"fi",
			"cat "+file,
		),
		"python here-document": lines(
			"python3 - "+file+" <<'EOF'",
			"import sys",
			"with open(sys.argv[1]) as f: print(f.read())",
			"EOF",
		),
		"object in the kind's branch": lines(
			`if [ "$(yq .kind `+object+`)" = Promise ]; then`,
			`  yq ".spec.dependencies[]" `+object,
			"fi",
		),
		"main function": lines(
			"main() {",
			`  case "$1" in -h) exit;; esac`,
			"  readonly D=/kratix/output",
			"  tail -n +2 $D/static/dependencies.yaml",
			"}",
			`main "$@"`,
		),
	}))
}

func TestReadersAreFoundThroughImagesAndVolumes(t *testing.T) {
	reader := sh("cat " + file)
	const projected = "{configMap: {name: scripts, items: [{key: k, path: bin/job}]}}"
	scripts := "volumes: [{name: s, configMap: {name: scripts}}], "
	expect(t, promise.Reject, []pipeline{
		{name: "inline", inline: []string{"true\ncat " + file}, at: "command[2]:2"},
		{name: "second container", inline: []string{"echo a > /kratix/output/dependencies.yaml", "cat " + file}},
		{name: "before the container that writes it", inline: []string{"cat " + file, "echo a > " + file}},
		{name: "delete workflow", script: reader, workflow: "promise.delete"},
		{name: "inline in a resource workflow", inline: []string{"cat " + file}, workflow: "resource.configure"},
		{name: "no shell", spec: "containers: [{name: c, image: IMAGE, command: [cp], args: [" + file + ", /tmp]}]"},
		{name: "keys in any case", spec: "Containers: [{name: c, image: IMAGE, COMMAND: [cat, " + file + "]}]"},
		{
			name:   "entrypoint and args",
			config: v1.Config{Entrypoint: []string{"yq"}, Cmd: []string{"--help"}},
			spec:   container("args: [., " + file + "]"),
			at:     "args[0]:1",
		},
		{
			name:   "entrypoint that runs CMD",
			config: v1.Config{Entrypoint: []string{"/init"}, Cmd: []string{"/job"}},
			files:  kratix.Files{"/init": sh(`exec "$@"`), "/job": reader},
			at:     "/job:2",
		},
		{name: "Kubernetes variables", spec: container(
			`command: [cat, "$(F)"]`,
			"env: [{name: D, value: "+dir+`}, {name: F, value: "$(D)/dependencies.yaml"}]`,
		)},
		{
			name: "script in a variable",
			spec: container(`command: [sh, -c, 'eval "$S"']`, `env: [{name: S, value: "true\ncat `+file+`"}]`),
			at:   "env S:2",
		},
		{name: "image's variable", script: sh("cat $DEPS"), config: v1.Config{Env: []string{"DEPS=" + file}}},
		{
			name:   "PATH",
			config: v1.Config{Env: []string{"PATH=/opt/tools:/bin"}, Cmd: []string{"job"}},
			files:  kratix.Files{"/opt/tools/job": reader, "/bin/job": sh("true")},
		},
		{
			name:   "working directory",
			config: v1.Config{WorkingDir: "/kratix/output", Cmd: []string{"cat", "static/dependencies.yaml"}},
		},
		{
			name:   "no #! line, and CRLF",
			config: cmd("sh", "/job"),
			files:  kratix.Files{"/job": "\ufeffset -e\r\ncat " + file + "\r\n"},
			at:     "/job:2",
		},
		{
			name:   "linked script",
			config: cmd("job"),
			files:  kratix.Files{"/bin": "-> usr/bin", "/usr/bin/job": "-> ../../opt/job", "/opt/job": reader},
			at:     "/opt/job:2",
		},
		{name: "hard link", config: cmd("/z"), files: kratix.Files{"/a": reader, "/z": "=> a"}},
		{name: "link to the directory", script: sh("cat /deps/dependencies.yaml"), files: kratix.Files{"/deps": "-> " + dir}},
		{
			name:   "upper layer",
			config: cmd("/job"),
			files:  kratix.Files{"/job": sh("true")},
			upper:  kratix.Files{"/job": reader},
		},
		{
			name:   "whiteout uncovers the next on PATH",
			config: cmd("job"),
			files:  kratix.Files{"/usr/bin/job": sh("true"), "/bin/job": reader},
			upper:  kratix.Files{"/usr/bin/.wh.job": ""},
		},
		{name: "sourced", config: cmd("/app/main"), at: "/app/lib.sh:2", files: kratix.Files{
			"/app/main":   sh(`. "$(dirname "$0")/lib.sh"; go`),
			"/app/lib.sh": "go() {\n cat " + file + "\n}",
		}},
		{name: "sourced beside a script on PATH", config: cmd("main"), files: kratix.Files{
			"/bin/main": sh(`d=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd); source $d/vars; cat $F`),
			"/bin/vars": "F=" + file,
		}},
		{
			name:   "called with the path",
			script: sh("/lib/show " + file),
			files:  kratix.Files{"/lib/show": sh(`cat "$1"`)},
			at:     "/lib/show:2",
		},
		{
			name:   "chosen by workflow",
			script: sh(`exec "/w/$KRATIX_WORKFLOW_TYPE-$KRATIX_WORKFLOW_ACTION"`),
			files:  kratix.Files{"/w/promise-configure": reader},
		},
		{
			name:   "directory of scripts",
			script: sh(`for s in /steps/*.sh; do sh "$s"; done`),
			files:  kratix.Files{"/steps/1.sh": "true", "/steps/2.sh": reader},
		},
		{name: "script named as a tool", script: sh("/app/install"), files: kratix.Files{"/app/install": reader}},
		{name: "remounted output", spec: container(
			"command: [cat, /out/static/dependencies.yaml]",
			"volumeMounts: [{name: shared-output, mountPath: /out}]",
		)},
		{name: "remounted subPath", spec: container(
			"command: [cat, /d/dependencies.yaml]",
			"volumeMounts: [{name: shared-output, mountPath: /d, subPath: static}]",
		)},
		{name: "remounted input", spec: container(
			"command: [yq, .spec.dependencies, /in/object.yaml]",
			"volumeMounts: [{name: shared-input, mountPath: /in}]",
		)},
		{
			name:       "ConfigMap",
			configMaps: configMaps{"scripts": {"job": reader}},
			spec:       scripts + container("command: [/s/job]", "volumeMounts: [{name: s, mountPath: /s}]"),
			at:         "/s/job:2",
		},
		{
			name:       "ConfigMap over the image's script",
			config:     cmd("/job"),
			files:      kratix.Files{"/job": sh("true")},
			configMaps: configMaps{"scripts": {"k": reader}},
			spec:       scripts + container("volumeMounts: [{name: s, mountPath: /job, subPath: k}]"),
		},
		{
			name:       "projected ConfigMap",
			configMaps: configMaps{"scripts": {"k": reader}},
			spec: "volumes: [{name: s, projected: {sources: [" + projected + "]}}], " +
				container("command: [/s/bin/job]", "volumeMounts: [{name: s, mountPath: /s}]"),
		},
		{
			name:       "envFrom",
			script:     sh("cat $X_F"),
			configMaps: configMaps{"vars": {"F": file}},
			spec:       container("envFrom: [{prefix: X_, configMapRef: {name: vars}}]"),
		},
		{
			name:   "switched on by a Secret",
			script: sh(`[ "${EDIT:-no}" = no ] || cat ` + file),
			spec:   container("envFrom: [{secretRef: {name: s}}]"),
		},
	})
}

func TestDoubtsAreWarnedOf(t *testing.T) {
	expect(t, promise.Warn, []pipeline{
		{
			name:   "compiled",
			config: cmd("pipeline.go"),
			files:  kratix.Files{"/usr/bin/pipeline.go": compiled("abc" + file + "def")},
			at:     "/usr/bin/pipeline.go",
		},
		{name: "compiled, called by a script", script: sh("tool"), files: kratix.Files{"/bin/tool": compiled(dir)}},
		{
			name:   "argument of an unknown program",
			script: sh("tool --in=" + file),
			files:  kratix.Files{"/bin/tool": compiled("")},
		},
		{
			name:   "variable of an unknown program",
			config: v1.Config{Cmd: []string{"/tool"}, Env: []string{"DEPS=" + file}},
			files:  kratix.Files{"/tool": compiled("")},
		},
		{name: "playbook", config: cmd("ansible-playbook", "/play.yaml"), files: kratix.Files{
			"/usr/bin/ansible-playbook": python("from ansible.cli.playbook import main\nmain()"),
			"/play.yaml":                "- slurp: {src: " + file + "}",
		}},
		{
			name:   "after a program that may write it",
			script: sh("tool; cat " + file),
			files:  kratix.Files{"/bin/tool": compiled(file)},
		},
		{name: "unknown start of the path", script: sh(`cat "$(tool)/static/dependencies.yaml"`)},
		{name: "image of a resource workflow", script: sh("cat " + file), workflow: "resource.configure"},
		{name: "unknown function", script: python("import lib\nlib.process('" + file + "')")},
		{name: "dispatch table", script: python(
			"def a():",
			"    open('"+file+"')",
			"handlers = {'resource': a}",
			"handlers[kind]()",
		)},
		{
			name:   "branch on a transformed type",
			script: sh(`t=$(echo $KRATIX_WORKFLOW_TYPE | tr a-z A-Z); [ $t = RESOURCE ] && yq .spec.dependencies ` + object),
		},
		{name: "does not parse", script: sh("echo ok\nif then fi ("), at: "/run:3"},
		{name: "function that recurses", script: sh("f() { f; f; }; f")},
		{name: "script that runs itself", script: sh("/run")},
		{name: "script that sources itself", script: sh(". /run")},
		{
			name: "missing ConfigMap",
			spec: "volumes: [{name: s, configMap: {name: gone}}], " +
				container("command: [/s/job]", "volumeMounts: [{name: s, mountPath: /s}]"),
		},
	})
}

func TestInstallingPackagesHidesNoReader(t *testing.T) {
	p := decode(t, kratix.Promise("cache", "promise.configure", kratix.Running("localhost/unseen", "apk add yq; "+edit)))
	if report := new(promise.Checker).Check(t.Context(), p); report.Verdict != promise.Reject {
		t.Errorf("got %s; findings: %v", report.Verdict, report.Findings)
	}
}
