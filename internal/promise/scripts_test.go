package promise_test

import (
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/test/kratix"
)

func TestScriptReadersAreRejected(t *testing.T) {
	expect(t, promise.Reject, []pipeline{
		{name: "python open", at: "/run:4", script: python(
			"import yaml",
			"# reads",
			"with open('"+file+"') as f:",
			"    docs = list(yaml.safe_load_all(f))",
		)},
		{name: "python read and write", script: python("f = open('" + file + "', 'r+')")},
		{name: "python join", at: "/run:7", script: python(
			"import os",
			"OUT = '/kratix/output'",
			"def main():",
			"    p = os.path.join(OUT, 'static',",
			"        'dependencies.yaml')",
			"    open(p).read()",
			"if __name__ == '__main__':",
			"    main()",
		)},
		{name: "python pathlib", script: python(
			"from pathlib import Path",
			"d = Path('/kratix/output') / 'static'",
			"text = (d / 'dependencies.yaml').read_text()",
		)},
		{name: "python f-string", script: python(
			"out = os.environ.get('OUT', '/kratix/output')",
			"open(f'{out}/static/dependencies.yaml')",
		)},
		{name: "python parameter", script: python("def load(path):\n    return open(path)\nload('" + file + "')")},
		{name: "python default", script: python(
			"def load(n, path: str = '"+file+"') -> str:",
			"    return open(path)",
			"load(1)",
		)},
		{name: "python variable called path", script: python(
			"path = '/kratix/output'",
			"open(os.path.join(path, 'static/dependencies.yaml'))",
		)},
		{name: "python function that returns the path", script: python(
			"def where():",
			"    return '"+file+"'",
			"try:",
			"    text = open(where()).read()",
			"except OSError:",
			"    pass",
		)},
		{name: "python loop", script: python("for name in ['crds', 'dependencies.yaml']:\n    open('" + dir + "/' + name)")},
		{
			name:   "python with CRLF and a byte-order mark",
			config: cmd("python", "/a.py"),
			files:  kratix.Files{"/a.py": "\ufeff# é\r\nif x:\r\n\topen('" + file + "')\r\n"},
			at:     "/a.py:3",
		},
		{name: "ruby Pathname", script: ruby("Pathname.new('" + file + "').read")},
		{name: "node require", config: cmd("node", "/app/index.js"), files: kratix.Files{
			"/app/index.js": "require('./lib')",
			"/app/lib.js":   "fs.readFile(path.join('/kratix/output', 'static', 'dependencies.yaml'), (e, t) => {\n use(t)\n})",
		}},
		{name: "python class", script: python(
			"class P:",
			"    def __init__(self):",
			"        self.path = '"+file+"'",
			"    def run(self):",
			"        open(self.path)",
			"P().run()",
		)},
		{name: "python guarded", script: python(
			"if os.path.exists('"+file+"'):",
			"    shutil.copy('"+file+"', '/tmp/x')",
		)},
		{name: "python glob", script: python("for p in glob.glob('" + dir + "/*.yaml'):\n    print(p)")},
		{name: "python subprocess", script: python("subprocess.run(['yq', '-i', '.a=1', '" + file + "'], check=True)")},
		{name: "python system", script: python("os.system('cat " + file + " | wc')")},
		{name: "python module", config: cmd("python3", "/app/main.py"), at: "/app/lib/deps.py:2", files: kratix.Files{
			"/app/main.py":     "from lib import deps\ndeps.load()\n",
			"/app/lib/deps.py": "def load():\n    return open('" + file + "')\n",
		}},
		{
			name:   "python -m",
			config: v1.Config{WorkingDir: "/app", Cmd: []string{"python", "-u", "-m", "job"}},
			files:  kratix.Files{"/app/job/__main__.py": "open('" + file + "')"},
		},
		{name: "python promise branch", script: python(
			"if os.environ['KRATIX_WORKFLOW_TYPE'] == 'resource':",
			"    pass",
			"else:",
			"    open('"+file+"')",
		)},
		{name: "python object", at: "/run:4", script: python(
			"with open('"+object+"') as f:",
			"    p = yaml.safe_load(f)",
			"for d in p['spec'].get('dependencies', []):",
			"    print(d)",
		)},
		{name: "python SDK", script: python(
			"sdk = ks.KratixSDK()",
			"p = sdk.read_promise_input()",
			"d = p.get_value('spec.dependencies')",
		)},
		{name: "ruby read", script: ruby("require 'yaml'\ndocs = YAML.load_stream(File.read('" + file + "'))")},
		{name: "ruby interpolation", script: ruby(
			"OUT = '/kratix/output'",
			"def deps",
			`  File.readlines "#{OUT}/static/dependencies.yaml"`,
			"end",
			"puts deps",
		)},
		{name: "ruby backquotes", script: ruby("x = `cat " + file + "`")},
		{name: "ruby object", script: ruby("p = YAML.load_file('" + object + "')\nputs p.dig('spec', 'dependencies')")},
		{name: "node", at: "/run:4", script: node(
			"const fs = require('fs');",
			"function main() {",
			"  const t = fs.readFileSync(`"+file+"`, 'utf8');",
			"}",
			"main();",
		)},
		{name: "node object, destructured", script: node(
			"const { spec } = yaml.load(fs.readFileSync('"+object+"'));",
			"const { api, dependencies } = spec;",
		)},
		{name: "node object", script: node(
			"const p = yaml.load(fs.readFileSync('"+object+"'));",
			"console.log(p.spec.dependencies);",
		)},
		{
			name:   "perl",
			script: "#!/usr/bin/perl\nmy $d = '" + dir + "';\nopen(my $fh, '<', \"$d/dependencies.yaml\") or die;\n",
		},
		{name: "go run", config: cmd("go", "run", "/main.go"), files: kratix.Files{
			"/main.go": "package main\nfunc main() {\n\tb, err := os.ReadFile(\"" + file + "\")\n}\n",
		}},
	})
}
