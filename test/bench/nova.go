package main

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/programs"
)

const novaConf = "/etc/nova/nova.conf"

// novaConfig gives a pod three mounts. Two are files laid on the pod's own, and one of those has a schema and a password.
var novaConfig = kube.PodConfig("nova", `
	selector: {matchLabels: {application: nova}},
	files: {nova_conf: {path: `+novaConf+`, schema: nova}, policy: {path: /etc/nova/policy.yaml, format: policy}},
	conf: {
		nova_conf: {
			default: {debug: true, osapi_compute_workers: 4},
			api_database: {connection: {
				template: "mysql+pymysql://nova:{password}@mariadb/nova_api",
				values: {password: {secretKeyRef: {name: db, key: password}}}}}},
		policy: {"os_compute_api:servers:create": "role:admin"}},
	mounts: [{name: ca, mountPath: /etc/ssl/corp, readOnly: true, volume: {configMap: {name: corp-ca}}}]`)

// injected checks that a pod has each of novaConfig's mounts, from a volume that it has.
func injected(pod *corev1.Pod) error {
	for _, path := range []string{novaConf, "/etc/nova/policy.yaml", "/etc/ssl/corp"} {
		mounts := slices.DeleteFunc(slices.Clone(pod.Spec.Containers[0].VolumeMounts), func(m corev1.VolumeMount) bool { return m.MountPath != path })
		if len(mounts) != 1 || !strings.HasPrefix(mounts[0].Name, "inlay-") ||
			!slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mounts[0].Name }) {
			return fmt.Errorf("the pod has %v at %s, not one injected mount", mounts, path)
		}
	}
	return nil
}

func untouched(pod *corev1.Pod) error {
	if slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return strings.HasPrefix(v.Name, "inlay-") }) {
		return errors.New("the pod was injected")
	}
	return nil
}

// nova is openstack-helm's nova. Its schema is also on disk: nova.json from the generator, and schema.yaml imported.
type nova struct {
	conductor, compute *corev1.Pod
	// files are its config files by name.
	files map[string]string
	// options is the generator's output. Schema and inputs are manifests.
	options, schema, inputs string
}

func (b *bench) readNova(ctx context.Context) (*nova, error) {
	n := &nova{files: map[string]string{}}
	var errs [3]error
	n.conductor, errs[0] = readPod(filepath.Join(b.data, "pods", "nova-conductor.json"))
	n.compute, errs[1] = readPod(filepath.Join(b.data, "pods", "nova-compute.json"))
	n.options, errs[2] = readGzip(filepath.Join(b.data, "oslo-schemas", "nova.json.gz"))
	if err := errors.Join(errs[:]...); err != nil {
		return nil, fmt.Errorf("the benchmark needs real inputs; name their directory with --data: %w", err)
	}

	var pairs []string
	for _, name := range []string{"nova.conf", "nova-compute.conf", "policy.yaml", "logging.conf", "api-paste.ini", "rootwrap.conf"} {
		content, err := os.ReadFile(filepath.Join(b.data, "openstack-helm", "nova", "etc", name))
		if err != nil {
			return nil, err
		}
		n.files[name], pairs = string(content), append(pairs, name, string(content))
	}
	n.inputs = kube.Secret("nova-etc", pairs...) + kube.Secret("nova-compute-default", pairs...) + kube.Secret("db", "password", "sesame") +
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: corp-ca}}\n"

	err := b.write("nova.json", n.options)
	if err == nil {
		n.schema, err = b.importSchema(ctx, "nova.json")
	}
	return n, errors.Join(err, b.write("schema.yaml", n.schema))
}

func (b *bench) importSchema(ctx context.Context, file string) (string, error) {
	inlay, err := b.program(ctx, "./cmd/inlay")
	if err != nil {
		return "", err
	}
	return programs.Output(exec.CommandContext(ctx, inlay, "schema", "import", "--name", "nova", filepath.Join(b.dir, file)))
}

func readPod(path string) (*corev1.Pod, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pod := new(corev1.Pod)
	if err := json.Unmarshal(text, pod); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return pod, nil
}

func readGzip(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(reader)
	return string(text), err
}

// replica returns the pod as a new ReplicaSet in the namespace would create it.
func replica(pod *corev1.Pod, namespace string) *corev1.Pod {
	pod = pod.DeepCopy()
	pod.Namespace = namespace
	pod.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "nova-7d9c8b6f54", UID: uuid.NewUUID(), Controller: new(true), BlockOwnerDeletion: new(true),
	}}
	return pod
}

// namespace makes a namespace with nova's inputs and the given manifests, and returns its name.
func (b *bench) namespace(ctx context.Context, manifests string) (string, error) {
	if err := b.cluster(ctx); err != nil {
		return "", err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "bench-"}}
	if err := b.server.Client.Create(ctx, namespace); err != nil {
		return "", err
	}
	return namespace.Name, b.server.Apply(ctx, namespace.Name, b.nova.inputs+manifests)
}
