package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/test/configrepo"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/kube"
)

// commandLine builds the program that starts line, and returns the command.
func (b *bench) commandLine(ctx context.Context, line, want string) (command, error) {
	args := strings.Fields(line)
	program, err := b.program(ctx, "./cmd/"+args[0])
	return command{args: append([]string{program}, args[1:]...), want: want}, err
}

func (c cost) cells() []string { return []string{duration(c.wall), duration(c.cpu), memory(c.peak)} }

// render has both programs check the chart's nova.conf against nova's options. Inlay also writes the file out.
func (b *bench) render(ctx context.Context) error {
	const work, target = "`inlay render`: oslo-config-validator's time over Inlay's", 20
	validator, err := exec.LookPath("oslo-config-validator")
	if err != nil {
		b.report.unmeasured(work, "at least "+times(target), "needs oslo-config-validator")
		return nil
	}
	config := kube.PodConfig("nova", `files: {nova_conf: {path: `+novaConf+`, schema: nova, base: {secretKeyRef: {name: etc, key: nova.conf}}}},
		conf: {nova_conf: {default: {osapi_compute_workers: 4}}}`)
	inlay, err := b.commandLine(ctx, "inlay render -f schema.yaml -f render.yaml", "\nosapi_compute_workers = 4\n")
	err = errors.Join(err, b.write("nova.conf", b.nova.files["nova.conf"]), b.write("render.yaml", config+kube.Secret("etc", "nova.conf", b.nova.files["nova.conf"])))
	if err != nil {
		return err
	}
	// The chart sets a few options that the schema lacks, which the validator takes for a failure.
	oslo := command{[]string{validator, "--opt-data", "nova.json", "--input-file", "nova.conf"}, "is not part of the sample config", 1}
	costs, err := b.race(ctx, b.rounds, inlay, oslo)
	if err != nil {
		return err
	}
	b.report.table("Checking nova.conf against nova's schema, as a whole process", "Program", "Time", "CPU", "Peak memory")
	b.report.line(append([]string{"`inlay render`"}, costs[0].cells()...)...)
	b.report.line(append([]string{"`oslo-config-validator --opt-data`"}, costs[1].cells()...)...)
	b.report.atLeast(work, target, ratio(costs[1].wall, costs[0].wall))
	return nil
}

// scaled is a command that is timed on two inputs. In its line, @ stands for the name of either.
type scaled struct {
	line, usual, want string
	exit              int
	// grow, if set, turns the usual input into the tenfold one.
	grow func() error
}

func (b *bench) timeScaled(ctx context.Context, c scaled, usual, tenfold string) ([]cost, error) {
	small, smallErr := b.commandLine(ctx, strings.ReplaceAll(c.line, "@", usual), c.want)
	large, err := b.commandLine(ctx, strings.ReplaceAll(c.line, "@", tenfold), c.want)
	if err = errors.Join(smallErr, err); err != nil {
		return nil, err
	}
	small.exit, large.exit = c.exit, c.exit
	rounds := min(b.rounds, 3)
	if c.grow == nil {
		return b.race(ctx, rounds, small, large)
	}
	before, err := b.race(ctx, rounds, small)
	if err = errors.Join(err, c.grow()); err != nil {
		return nil, err
	}
	after, err := b.race(ctx, rounds, large)
	return append(before, after...), err
}

// scaling times each command with @ as usual and as tenfold, and returns the costs on the usual inputs.
func (b *bench) scaling(ctx context.Context, title, usual, tenfold string, commands ...scaled) ([]cost, error) {
	b.report.table(title, "Command", "Usual input", "Time", "Peak memory", "Ten times: time", "Peak memory")
	var usualCosts []cost
	var growth float64
	for _, c := range commands {
		costs, err := b.timeScaled(ctx, c, usual, tenfold)
		if err != nil {
			return nil, err
		}
		name, _, _ := strings.Cut(c.line, " -")
		name, _, _ = strings.Cut(name, " @")
		b.report.line("`"+name+"`", c.usual, duration(costs[0].wall), memory(costs[0].peak), duration(costs[1].wall), memory(costs[1].peak))
		usualCosts, growth = append(usualCosts, costs[0]), max(growth, ratio(costs[1].cpu, costs[0].cpu), ratio(costs[1].peak, costs[0].peak))
	}
	b.report.atMost(title+": the most that CPU or memory grows with ten times the input", 10, growth)
	return usualCosts, nil
}

func (b *bench) commands(ctx context.Context) error {
	if err := errors.Join(b.writeInputs(ctx, "usual", 1), b.writeInputs(ctx, "tenfold", 10)); err != nil {
		return err
	}
	costs, err := b.scaling(ctx, "Offline commands", "usual", "tenfold",
		scaled{line: "config-update generate --dir @/repository --gateway-url " + configrepo.GatewayURL, usual: "400 files, 2 MB, 1,700 projects", want: "package-001699"},
		scaled{line: "config-update check @/main.yaml --against @/main.yaml", usual: "100 kB"},
		scaled{line: "inlay render -f @/schema.yaml -f @/options.yaml", usual: "nova's schema, 100 options set", want: "\nlabel_99 = 99\n"},
		scaled{line: "inlay inject -f schema.yaml -f @/pods.yaml", usual: "20 pods, 20 PodConfigs", want: "inlay.dev/revisions"},
		scaled{line: "inlay explain -f @/schema.yaml nova --search quorum", usual: "nova's schema", want: "rabbit_quorum_queue"},
		scaled{line: "inlay schema import --name nova @/nova.json", usual: "nova's options", want: "kind: ConfigSchema"},
		scaled{line: "inlay import --name nova --dir /etc/nova @/nova.conf", usual: "the chart's nova.conf", want: "kind: PodConfig"},
		scaled{line: "inlay promise check --no-images -f @/promise.yaml", usual: "a Promise of 300 kB", want: kratix.StaticFile, exit: 1},
		scaled{line: "inlay promise migrate -f @/promise.yaml --base @/base.tar --image localhost:5000/cache --archive @/cache.tar", usual: "the same", want: "kind: Promise"},
	)
	if err != nil {
		return err
	}
	b.report.within("`config-update generate` with its check, at RDO's size", 200*time.Millisecond, costs[0].wall)
	b.report.fits("The same: peak memory", 60e6, costs[0].peak)
	return nil
}

// writeInputs fills dir with inputs of n times the usual size.
func (b *bench) writeInputs(ctx context.Context, dir string, n int) error {
	var labels, pods, conf strings.Builder
	for i := range 100 * n {
		fmt.Fprintf(&labels, "label_%[1]d: %[1]d, ", i)
	}
	for i := range 20 * n {
		pod := b.nova.conductor.DeepCopy()
		pod.Name, pod.Namespace = fmt.Sprintf("nova-%d", i), ""
		text, err := yaml.Marshal(pod)
		if err != nil {
			return err
		}
		fmt.Fprintf(&pods, "%s---\n%s", otherConfig(i), text)
	}
	for i := range n {
		conf.WriteString(strings.ReplaceAll("\n"+b.nova.files["nova.conf"], "\n[", fmt.Sprintf("\n[copy%d_", i)))
	}
	options, err := multiplyOptions(b.nova.options, n)
	err = errors.Join(err,
		b.write(dir+"/nova.json", options),
		b.write(dir+"/nova.conf", conf.String()),
		b.write(dir+"/pods.yaml", b.nova.inputs+novaConfig+pods.String()),
		b.write(dir+"/options.yaml", kube.PodConfig("nova", "files: {nova: {path: "+novaConf+", schema: nova, comments: Set}}, conf: {nova: {default: {"+labels.String()+"}}}")),
		b.write(dir+"/main.yaml", string(configrepo.MainYAML(n*100_000))),
		b.write(dir+"/promise.yaml", kratix.Enlarged(kratix.Promise("cache", "promise.configure", kratix.Running("localhost:5000/none", reader)), n*300_000)),
		kratix.SaveBase(filepath.Join(b.dir, dir, "base.tar"), nil),
		os.CopyFS(filepath.Join(b.dir, dir, "repository"), configrepo.Resources(400*n, 1700*n)),
	)
	if err != nil {
		return err
	}
	schema, err := b.importSchema(ctx, dir+"/nova.json")
	return errors.Join(err, b.write(dir+"/schema.yaml", schema))
}

// multiplyOptions returns the generator's output with n times the sections.
func multiplyOptions(output string, n int) (string, error) {
	var parts map[string]map[string]json.RawMessage
	if err := json.Unmarshal([]byte(output), &parts); err != nil {
		return "", err
	}
	sections := map[string]json.RawMessage{}
	for name, section := range parts["options"] {
		sections[name] = section
		for i := range n - 1 {
			sections[fmt.Sprintf("copy%d_%s", i, strings.ToLower(name))] = section
		}
	}
	parts["options"] = sections
	text, err := json.MarshalIndent(parts, "", "  ")
	return string(text), err
}

func (b *bench) clusterCommands(ctx context.Context) error {
	var namespaces []string
	for _, deployments := range []int{5, 50} {
		namespace, err := b.running(ctx, deployments)
		if err != nil {
			return err
		}
		namespaces = append(namespaces, namespace)
	}
	err := errors.Join(b.server.InstallCRDs(filepath.Join(b.data, "kratix", "crds")), b.installPromises(ctx, 10), b.write("podconfig.yaml", novaConfig), b.settle(ctx))
	if err != nil {
		return err
	}
	cluster := " -n @ --kubeconfig " + b.server.Kubeconfig
	const usual = "5 Deployments of 10 pods"
	_, err = b.scaling(ctx, "Commands that read a cluster", namespaces[0], namespaces[1],
		scaled{line: "inlay status" + cluster, usual: usual, want: "nova"},
		scaled{line: "inlay diff -f podconfig.yaml --set conf.nova_conf.default.debug=false" + cluster, usual: usual, want: "Deployment/nova-4"},
		scaled{line: "inlay self-test" + cluster, usual: usual},
		scaled{line: "inlay promise audit --no-images --kubeconfig " + b.server.Kubeconfig, usual: "10 Promises that lack their Works", want: "cache-9", exit: 1,
			grow: func() error { return b.installPromises(ctx, 100) }},
	)
	return err
}

func (b *bench) installPromises(ctx context.Context, n int) error {
	return inParallel(ctx, 4, n, func(i int) error {
		return b.server.Apply(ctx, "", kratix.Promise(fmt.Sprintf("cache-%d", i), "promise.configure", kratix.Running("127.0.0.1:1/none", "true")))
	})
}
