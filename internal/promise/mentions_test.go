package promise_test

import (
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/test/kratix"
)

const (
	terraform = "cd /tf\nterraform init -backend=false\nterraform apply -auto-approve\n"
	sdk       = "import kratix_sdk as ks\nsdk = ks.KratixSDK()\n"
)

// withArgs is a pipeline's spec that runs /job with the old path as an option.
const withArgs = "containers: [{name: c, image: IMAGE, command: [/job, -f, " + file + "]}]"

func TestAReaderThatCannotBeFollowedIsWarnedOfWithItsPlace(t *testing.T) {
	kustomization := kratix.Files{"/k/kustomization.yaml": "resources:\n- ../kratix/output/static/dependencies.yaml"}
	expect(t, promise.Warn, []pipeline{
		{name: "getopts", spec: withArgs, at: "command[2]:1", files: kratix.Files{"/job": sh(
			`F=/tmp/a.yaml; while getopts f: opt; do case $opt in f) F=$OPTARG;; esac; done; yq -i .a=1 "$F"`)}},
		{name: "argparse", spec: withArgs, at: "command[2]:1", files: kratix.Files{"/job": python(
			"p = argparse.ArgumentParser()\np.add_argument('-f')\nopen(p.parse_args().f)")}},
		{name: "Ansible", at: "/ansible/site.yml:4",
			config: v1.Config{WorkingDir: "/ansible", Cmd: []string{"ansible-playbook", "-c", "local", "site.yml"}},
			files: kratix.Files{
				"/usr/local/bin/ansible-playbook": python("from ansible.cli.playbook import main\nsys.exit(main())"),
				"/ansible/site.yml":               "- hosts: localhost\n  tasks:\n    - replace:\n        path: " + file,
			}},
		{name: "Terraform", script: sh(terraform), at: "/tf/main.tf:2",
			files: kratix.Files{"/tf/main.tf": "data \"a\" \"b\" {\n  content = file(\"" + file + "\")\n}"}},
		{name: "Terraform's variable", script: sh("export TF_VAR_deps=" + file + "\n" + terraform), at: "/run:2"},
		{name: "Terraform and the object", script: sh(terraform), at: "/tf/main.tf:1",
			files: kratix.Files{"/tf/main.tf": `deps = yamldecode(file("` + object + `")).spec.dependencies`}},
		{name: "kustomize", script: sh("kustomize build /k"), files: kustomization, at: "/k/kustomization.yaml:2"},
		{name: "kubectl kustomize", script: sh("kubectl kustomize /k"), files: kustomization},
		{
			name:   "kustomize, then replaced",
			script: sh("kustomize build /k > /tmp/x; mv /tmp/x " + file),
			files:  kustomization,
		},
		{name: "kustomization in a here-document", at: "/run:4",
			script: sh(
				"cd /kratix/output",
				"cat > kustomization.yaml <<EOF",
				"resources: [static/dependencies.yaml]",
				"EOF",
				"kustomize build",
			)},
		{name: "uv run", config: cmd("uv", "run", "--project", "/app", "pipeline"), at: "/app/src/main.py:1",
			files: kratix.Files{"/app/src/main.py": "open(os.path.join(OUT, 'static', 'dependencies.yaml'))"}},
		{name: "npm start", config: cmd("npm", "start"), at: "/app/index.js:2",
			files: kratix.Files{"/app/index.js": "// reads\nfs.readdirSync('" + dir + "')"}},
		{name: "SDK", script: python(sdk + "sdk.read_output('static/dependencies.yaml')"), at: "/run:4"},
		{name: "path in a settings file", script: sh(`cat "$(yq .path /s.yaml)"`), at: "/s.yaml:1",
			files: kratix.Files{"/s.yaml": "path: " + file}},
		{name: "compiled, under a task runner", config: cmd("task"), at: "/bin/job",
			files: kratix.Files{"/bin/job": compiled(file)}},
		{name: "variable for a library", at: "env DEPS:1", files: kratix.Files{"/job": python("Settings().load()")},
			spec: "containers: [{name: c, image: IMAGE, command: [/job], env: [{name: DEPS, value: " + file + "}]}]"},
		{name: "ConfigMap", configMaps: configMaps{"tf": {"main.tf": "\ufefffile(\"" + file + "\")"}}, at: "/tf/main.tf:1",
			spec: "volumes: [{name: s, configMap: {name: tf}}], " +
				"containers: [{name: c, image: IMAGE, command: [terraform], volumeMounts: [{name: s, mountPath: /tf}]}]"},
		{name: "resource workflow that is given the path", spec: withArgs, workflow: "resource.configure",
			files: kratix.Files{"/job": sh(`while getopts f: opt; do F=$OPTARG; done; cat "$F"`)}},
		{name: "read by an option, then replaced", spec: withArgs, at: "command[2]:1", files: kratix.Files{"/job": sh(
			`while getopts f: opt; do F=$OPTARG; done; sed s/a/b/ "$F" > /tmp/x; mv /tmp/x ` + file)}},
		{name: "read by an SDK, then replaced", at: "/run:4",
			script: python(sdk+"text = sdk.read_output('static/dependencies.yaml')", "open('"+file+"', 'w').write(text)")},
		{name: "joined through variables", config: cmd("uv", "run", "pipeline"), at: "/app/cli.py:1",
			files: kratix.Files{"/app/cli.py": "STATIC = OUT / 'static'\nopen(STATIC / 'dependencies.yaml')"}},
		{name: "field in a template", script: sh("gomplate -d p=" + object + " -f /t"), at: "/t:1",
			files: kratix.Files{"/t": `{{ range (ds "p").spec.dependencies }}`}},
		{name: "field destructured", config: cmd("npm", "start"), at: "/a.js:2",
			files: kratix.Files{"/a.js": lines("const p = load('"+object+"');", "const { dependencies } = p.spec;")}},
		{name: "field in a library's query", script: python("jmespath.search('spec.dependencies', o)"), at: "/run:2"},
		{name: "kustomization in the output", script: sh("cp /k/kustomization.yaml /kratix/output"), files: kustomization},
		{name: "kustomization beside the file", script: sh("cp /k/* "+dir, "kustomize build "+dir), at: "/run:3"},
		{name: "after a hash in a string", script: sh(terraform), files: kratix.Files{"/tf/a": `x(" #", "` + file + `")`}},
	})
}

func TestTheObjectIsFollowedThroughAnSDKsWrapper(t *testing.T) {
	expect(t, promise.Reject, []pipeline{{name: "python", at: "/run:5", script: python(sdk +
		"promise = sdk.read_promise_input()\ncrds = [d for d in promise.data['spec']['dependencies'] if d['kind']]")}})
}

func TestAMentionThatIsNoReadIsAdmitted(t *testing.T) {
	reads := kratix.Files{"/tf/main.tf": `file("` + file + `")`}
	expect(t, promise.Admit, []pipeline{
		{name: "comments", script: sh("# " + file + "\n" + terraform), files: kratix.Files{
			"/tf/main.tf": "a = 1 # " + file + "\n// " + file + "\n/*\n " + file + "\n*/",
			"/a.py":       "x = \"\"\"\n\"\"\"\ndef f():\n  \"\"\"Was\n  " + file + "\n  \"\"\"",
		}},
		{name: "messages", script: sh(`echo "no longer reads ` + file + "\" >&2\n" + terraform),
			files: kratix.Files{"/a.js": "  console.log('" + file + "');\r\n"}},
		{name: "documentation", script: sh(terraform), files: kratix.Files{"/README.md": file}},
		{name: "other paths", script: sh(terraform), files: kratix.Files{
			"/tf/main.tf": dir + "/other.yaml " + dir + "-site static/cache-dependencies.yaml",
			"/crd.yaml":   "description: see spec.dependencies",
			"/gems/a.rb":  "gem.spec.dependencies.each(&:check)",
		}},
		{name: "deleted in an upper layer", script: sh(terraform), files: reads, upper: kratix.Files{"/tf/.wh.main.tf": ""}},
		{name: "all was followed", script: sh("cp /d/* /kratix/output"), files: reads},
		{name: "written first", script: sh("cp /d.yaml " + file + "\n" + terraform), files: reads},
		{name: "written by an earlier container", inline: []string{"cp /d.yaml " + file, terraform}, files: reads},
		{name: "named to be written", script: sh("F=" + file + "\nhelm template x > $F")},
		{name: "resource workflow", script: sh(terraform), files: reads, workflow: "resource.configure"},
	})
}

func TestWithNothingStaticAReadAfterAnUnfollowedStepIsOnlyAWarning(t *testing.T) {
	expect(t, promise.Warn, []pipeline{
		{name: "Terraform", script: sh(terraform + edit), noDependencies: true,
			files: kratix.Files{"/tf/main.tf": `resource "local_file" "deps" { filename = "` + file + `" }`}},
		{name: "SDK", inline: []string{"python -u /pipeline.py", edit}, noDependencies: true,
			files: kratix.Files{"/pipeline.py": sdk + "sdk.write_output('static/dependencies.yaml', data)"}},
		{name: "compiled", script: sh("render; " + edit), noDependencies: true,
			files: kratix.Files{"/bin/render": compiled("")}},
		{name: "kubectl cp", script: sh("kubectl cp pod:/d.yaml "+file, edit), noDependencies: true},
		{name: "known tool", script: sh("mkdir "+dir, "cd "+dir, "yq -s .name /all.yaml", edit), noDependencies: true},
	})
	expect(t, promise.Reject, []pipeline{
		{name: "the read comes first", script: sh(edit + "\n" + terraform), noDependencies: true},
		{name: "static dependencies", script: sh(terraform + edit)},
	})
}
