package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/test/apiserver"
	"github.com/inlay-k8s/inlay/test/shareddata"
)

const (
	examples = "manifests/examples/"
	novaConf = "/etc/nova/nova.conf"
)

// tour runs the commands that a user would, and shows what they print.
type tour struct {
	server   *apiserver.Server
	out      *cli.Printer
	programs map[string]string
}

func (t *tour) podConfig(ctx context.Context) error {
	t.out.Styled(cli.Bold, "\n1. A PodConfig changes a workload that knows nothing of Inlay\n")
	if err := t.run(ctx, "kubectl apply -f "+examples+"nova"); err != nil {
		return err
	}

	pod, err := t.server.StartPod(ctx, metav1.NamespaceDefault, "nova-api")
	if err != nil {
		return err
	}
	if err := t.showPod(ctx, pod); err != nil {
		return err
	}
	t.out.Printf("\nAn edit can be seen before it is made:\n")
	return t.run(ctx,
		"inlay diff -f "+examples+"nova/podconfig.yaml --set conf.nova_conf.default.osapi_compute_workers=8")
}

func (t *tour) showPod(ctx context.Context, pod *corev1.Pod) error {
	t.out.Printf("\nThe Deployment's pod, as the webhook admitted it, mounts:\n")
	revision := ""
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		isMounted := func(v corev1.Volume) bool { return v.Name == mount.Name }
		volume := pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, isMounted)]
		switch {
		case volume.Secret != nil:
			t.out.Printf("  %-20s from Secret %s\n", mount.MountPath, volume.Secret.SecretName)
			if mount.MountPath == novaConf {
				revision = volume.Secret.SecretName
			}
		case volume.ConfigMap != nil:
			t.out.Printf("  %-20s from ConfigMap %s\n", mount.MountPath, volume.ConfigMap.Name)
		}
	}
	if !strings.HasPrefix(revision, plan.Prefix) {
		return errors.New("the pod did not get its nova.conf from Inlay")
	}
	var secret corev1.Secret
	if err := t.server.Client.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: revision}, &secret); err != nil {
		return err
	}
	t.out.Printf("\nIts %s is the chart's file with the overrides laid on:\n", novaConf)
	t.out.Printf("%s", indent(string(secret.Data[plan.ContentKey])))
	return nil
}

func (t *tour) refusal(ctx context.Context) error {
	t.out.Styled(cli.Bold, "\n2. Bad values are refused before any pod is touched\n")
	return t.runRefused(ctx, "kubectl apply -f "+examples+"refused/podconfig.yaml")
}

func (t *tour) promise(ctx context.Context) error {
	t.out.Styled(cli.Bold, "\n3. A Kratix Promise that reads static dependencies is rejected\n")
	return t.runRefused(ctx, "kubectl apply -f "+examples+"promise/offending.yaml")
}

func (t *tour) tenants(ctx context.Context) error {
	t.out.Styled(cli.Bold,
		"\n4. Zuul's main.yaml is generated from a config repository, checked, and compared with the last\n")
	const dir = examples + "zuul/"
	return t.run(ctx,
		"config-update generate --dir "+dir+"config -f "+dir+"zuultenantconfig.yaml --against "+dir+"previous-main.yaml")
}

func (t *tour) run(ctx context.Context, line string) error {
	output, err := t.execute(ctx, line)
	t.out.Printf("%s", indent(output))
	return err
}

// runRefused runs a command that one of Inlay's webhooks should refuse.
func (t *tour) runRefused(ctx context.Context, line string) error {
	output, err := t.execute(ctx, line)
	t.out.Styled(cli.Yellow, "%s", indent(output))
	if err == nil || !strings.Contains(output, "denied the request") {
		return errors.Join(fmt.Errorf("%s: the webhook did not refuse this", line), ctx.Err())
	}
	return nil
}

func (t *tour) execute(ctx context.Context, line string) (string, error) {
	t.out.Styled(cli.Cyan, "\n$ %s\n", line)
	words := strings.Fields(line)
	cmd := t.server.Command(ctx, t.programs[words[0]], words[1:]...)
	cmd.Dir = shareddata.Root()
	cmd.Env = append(cmd.Env, "KUBECACHEDIR="+filepath.Join(t.server.Dir, "kubectl"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w", line, errors.Join(err, ctx.Err()))
	}
	return string(output), err
}

func indent(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
	}
	return out.String()
}
