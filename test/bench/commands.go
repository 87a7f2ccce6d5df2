package main

import (
	"context"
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

func (c cost) cells() []string { return []string{duration(c.wall), duration(c.cpu), mebibytes(c.peak)} }

// render has both programs check shop.conf against the schema. Inlay also writes the file out.
func (b *bench) render(ctx context.Context) error {
	validator, err := exec.LookPath("oslo-config-validator")
	if err != nil {
		b.report.note("Section render is skipped: it needs oslo-config-validator.")
		return nil
	}
	config := kube.PodConfig("shop", `files: {shop_conf: {path: `+shopConf+`, schema: shop,
		base: {secretKeyRef: {name: etc, key: shop.conf}}}},
		conf: {shop_conf: {default: {workers: 4}}}`)
	inlay, err := b.commandLine(ctx, "inlay render -f schema.yaml -f render.yaml", "\nworkers = 4\n")
	err = errors.Join(err, b.write("render.yaml", config+kube.Secret("etc", "shop.conf", b.sample.conf)))
	if err != nil {
		return err
	}
	oslo := command{[]string{validator, "--opt-data", "options.json", "--input-file", "shop.conf"}, "", 0}
	costs, err := b.timeCommands(ctx, b.rounds, inlay, oslo)
	if err != nil {
		return err
	}
	b.report.table("Checking a file against a schema of 1,000 options, as a whole process",
		"Program", "Time", "CPU", "Peak memory")
	b.report.line(append([]string{"`inlay render`"}, costs[0].cells()...)...)
	b.report.line(append([]string{"`oslo-config-validator --opt-data`"}, costs[1].cells()...)...)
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
	if err := errors.Join(smallErr, err); err != nil {
		return nil, err
	}
	small.exit, large.exit = c.exit, c.exit
	rounds := min(b.rounds, 3)
	if c.grow == nil {
		return b.timeCommands(ctx, rounds, small, large)
	}
	before, err := b.timeCommands(ctx, rounds, small)
	if err := errors.Join(err, c.grow()); err != nil {
		return nil, err
	}
	after, err := b.timeCommands(ctx, rounds, large)
	return append(before, after...), err
}

// scaling times each command with @ as usual and as tenfold.
func (b *bench) scaling(ctx context.Context, title, usual, tenfold string, commands ...scaled) error {
	b.report.table(title, "Command", "Usual input", "Time", "Peak memory", "Ten times: time", "Peak memory")
	for _, c := range commands {
		costs, err := b.timeScaled(ctx, c, usual, tenfold)
		if err != nil {
			return err
		}
		name, _, _ := strings.Cut(c.line, " -")
		name, _, _ = strings.Cut(name, " @")
		small, large := costs[0], costs[1]
		b.report.line("`"+name+"`", c.usual,
			duration(small.wall), mebibytes(small.peak), duration(large.wall), mebibytes(large.peak))
	}
	return nil
}

func (b *bench) commands(ctx context.Context) error {
	if err := errors.Join(b.writeInputs(ctx, "usual", 1), b.writeInputs(ctx, "tenfold", 10)); err != nil {
		return err
	}
	return b.scaling(ctx, "Offline commands", "usual", "tenfold",
		scaled{
			line:  "config-update generate --dir @/repository --gateway-url " + configrepo.GatewayURL,
			usual: "400 files, 2 MB, 1,700 projects", want: "package-001699",
		},
		scaled{line: "config-update check @/main.yaml --against @/main.yaml", usual: "100 kB"},
		scaled{
			line:  "inlay render -f @/schema.yaml -f @/options.yaml",
			usual: "a schema of 1,000 options, 100 options set", want: "\nlabel_99 = 99\n",
		},
		scaled{
			line:  "inlay inject -f schema.yaml -f @/pods.yaml",
			usual: "20 pods, 20 PodConfigs", want: "inlay.dev/revisions",
		},
		scaled{
			line:  "inlay explain -f @/schema.yaml shop --search endpoint_3",
			usual: "that schema", want: "endpoint_3",
		},
		scaled{
			line:  "inlay schema import --name shop @/options.json",
			usual: "that schema", want: "kind: ConfigSchema",
		},
		scaled{
			line:  "inlay import --name shop --dir /etc/shop @/shop.conf",
			usual: "a file of 100 options", want: "kind: PodConfig",
		},
		scaled{
			line:  "inlay promise check --no-images -f @/promise.yaml",
			usual: "a Promise of 300 kB", want: kratix.StaticFile, exit: 1,
		},
		scaled{
			line: "inlay promise migrate -f @/promise.yaml --base @/base.tar --image localhost:5000/cache " +
				"--archive @/cache.tar",
			usual: "the same", want: "kind: Promise",
		},
	)
}

// writeInputs fills dir with inputs of n times the usual size.
func (b *bench) writeInputs(ctx context.Context, dir string, n int) error {
	var labels, pods strings.Builder
	for i := range 100 * n {
		fmt.Fprintf(&labels, "label_%[1]d: %[1]d, ", i)
	}
	for i := range 20 * n {
		pod := b.sample.pod.DeepCopy()
		pod.Name, pod.Namespace = fmt.Sprintf("shop-%d", i), ""
		text, err := yaml.Marshal(pod)
		if err != nil {
			return err
		}
		fmt.Fprintf(&pods, "%s---\n%s", otherConfig(i), text)
	}
	if _, err := b.generateSample(ctx, dir, n); err != nil {
		return err
	}
	options := "files: {shop: {path: " + shopConf + ", schema: shop, comments: Set}}, " +
		"conf: {shop: {default: {" + labels.String() + "}}}"
	promise := kratix.Promise("cache", "promise.configure", kratix.Running("localhost:5000/none", reader))
	return errors.Join(
		b.write(dir+"/pods.yaml", b.sample.inputs+shopConfig+pods.String()),
		b.write(dir+"/options.yaml", kube.PodConfig("shop", options)),
		b.write(dir+"/main.yaml", string(configrepo.MainYAML(n*100_000))),
		b.write(dir+"/promise.yaml", kratix.Enlarged(promise, n*300_000)),
		kratix.SaveBase(filepath.Join(b.dir, dir, "base.tar"), nil),
		os.CopyFS(filepath.Join(b.dir, dir, "repository"), configrepo.Resources(400*n, 1700*n)),
	)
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
	err := errors.Join(b.installKratixCRDs(), b.installPromises(ctx, 10),
		b.write("podconfig.yaml", shopConfig), b.awaitIdle(ctx, time.Second))
	if err != nil {
		return err
	}
	cluster := " -n @ --kubeconfig " + b.server.Kubeconfig
	const usual = "5 Deployments of 10 pods"
	return b.scaling(ctx, "Commands that read a cluster", namespaces[0], namespaces[1],
		scaled{line: "inlay status" + cluster, usual: usual, want: "shop"},
		scaled{
			line:  "inlay diff -f podconfig.yaml --set conf.shop_conf.default.debug=false" + cluster,
			usual: usual, want: "Deployment/shop-4",
		},
		scaled{line: "inlay self-test" + cluster, usual: usual},
		scaled{
			line:  "inlay promise audit --no-images --kubeconfig " + b.server.Kubeconfig,
			usual: "10 Promises that lack their Works", want: "cache-9", exit: 1,
			grow: func() error { return b.installPromises(ctx, 100) },
		},
	)
}

// installKratixCRDs installs, with no schema, the kinds that an audit lists.
func (b *bench) installKratixCRDs() error {
	var crds strings.Builder
	for kind, scope := range map[string]string{"Promise": "Cluster", "PromiseRevision": "Cluster", "Work": "Namespaced"} {
		fmt.Fprintf(&crds, `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.platform.kratix.io}
spec:
  group: platform.kratix.io
  scope: %[3]s
  names: {kind: %[2]s, plural: %[1]ss}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`, strings.ToLower(kind), kind, scope)
	}
	if err := b.write("kratix-crds.yaml", crds.String()); err != nil {
		return err
	}
	return b.server.InstallCRDs(filepath.Join(b.dir, "kratix-crds.yaml"))
}

func (b *bench) installPromises(ctx context.Context, n int) error {
	return inParallel(ctx, 4, n, func(i int) error {
		pipeline := kratix.Running("127.0.0.1:1/none", "true")
		return b.server.Apply(ctx, "", kratix.Promise(fmt.Sprintf("cache-%d", i), "promise.configure", pipeline))
	})
}
