package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/test/kube"
	"github.com/inlay-k8s/inlay/test/programs"
)

const (
	shopConf          = "/etc/shop/shop.conf"
	basePolicy        = `"orders:list": "role:reader"`
	podsPerDeployment = 10
)

//go:embed pod.yaml
var podManifest []byte

// shopConfig gives a pod three mounts. Two are files with a base, and one of those has a schema and a password.
var shopConfig = kube.PodConfig("shop", `
	selector: {matchLabels: {application: shop}},
	files: {shop_conf: {path: `+shopConf+`, schema: shop}, policy: {path: /etc/shop/policy.yaml, format: policy}},
	conf: {
		shop_conf: {
			default: {debug: true, workers: 4},
			database: {connection: {
				template: "mysql+pymysql://shop:{password}@mariadb/shop",
				values: {password: {secretKeyRef: {name: db, key: password}}}}}},
		policy: {"orders:create": "role:admin"}},
	mounts: [{name: ca, mountPath: /etc/ssl/corp, readOnly: true, volume: {configMap: {name: corp-ca}}}]`)

func isInjected(volume corev1.Volume) bool { return strings.HasPrefix(volume.Name, "inlay-") }

// injected checks that a pod has each of shopConfig's mounts, from an injected volume.
func injected(pod *corev1.Pod) error {
	for _, path := range []string{shopConf, "/etc/shop/policy.yaml", "/etc/ssl/corp"} {
		var names []string
		for _, mount := range pod.Spec.Containers[0].VolumeMounts {
			if mount.MountPath == path {
				names = append(names, mount.Name)
			}
		}
		isMounted := func(v corev1.Volume) bool { return isInjected(v) && v.Name == names[0] }
		if len(names) != 1 || !slices.ContainsFunc(pod.Spec.Volumes, isMounted) {
			return fmt.Errorf("the pod mounts %v at %s, not one injected volume", names, path)
		}
	}
	return nil
}

func untouched(pod *corev1.Pod) error {
	if slices.ContainsFunc(pod.Spec.Volumes, isInjected) {
		return errors.New("the pod was injected")
	}
	return nil
}

// sample is a made-up service, "shop".
type sample struct {
	pod *corev1.Pod
	// conf is the base of shop.conf. schema and inputs are manifests.
	conf, schema, inputs string
}

// generateSample makes the service with a schema n times the usual size. It also writes options.json,
// schema.yaml and shop.conf to dir.
func (b *bench) generateSample(ctx context.Context, dir string, n int) (*sample, error) {
	sections := generateOptions(n * usualSections)
	s := &sample{conf: baseFile(sections)}
	if err := yaml.UnmarshalStrict(podManifest, &s.pod); err != nil {
		return nil, err
	}
	s.inputs = kube.Secret("shop-etc", "shop.conf", s.conf, "policy.yaml", basePolicy, "logging.conf", "") +
		kube.Secret("db", "password", "sesame") +
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: corp-ca}}\n"

	options, err := generatorOutput(sections)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(b.write(dir+"/options.json", options), b.write(dir+"/shop.conf", s.conf)); err != nil {
		return nil, err
	}
	inlay, err := b.program(ctx, "./cmd/inlay")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(b.dir, dir, "options.json")
	s.schema, err = programs.Output(exec.CommandContext(ctx, inlay, "schema", "import", "--name", "shop", path))
	if err != nil {
		return nil, err
	}
	return s, b.write(dir+"/schema.yaml", s.schema)
}

// namespace makes a namespace with the sample's inputs and the given manifests, and returns its name.
func (b *bench) namespace(ctx context.Context, manifests string) (string, error) {
	if err := b.cluster(ctx); err != nil {
		return "", err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "bench-"}}
	if err := b.server.Client.Create(ctx, namespace); err != nil {
		return "", err
	}
	return namespace.Name, b.server.Apply(ctx, namespace.Name, b.sample.inputs+manifests)
}

// newTemplate creates a Deployment of pod and, since none of Kubernetes' controllers run, its ReplicaSet.
// It returns the pod as that ReplicaSet would create it.
func (b *bench) newTemplate(
	ctx context.Context, pod *corev1.Pod, namespace, name string, replicas int32,
) (*corev1.Pod, error) {
	pod = pod.DeepCopy()
	pod.Namespace = namespace
	pod.Labels["deployment"] = name
	selector := &metav1.LabelSelector{MatchLabels: pod.Labels}
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels, Annotations: pod.Annotations},
		Spec:       pod.Spec,
	}
	ownedBy := func(owner metav1.Object, kind string) []metav1.OwnerReference {
		return []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}
	}

	deployment := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: appsv1.DeploymentSpec{
			Replicas: &replicas,
			Selector: selector.DeepCopy(),
			Template: *template.DeepCopy(),
		},
	}
	if err := b.server.Client.Create(ctx, deployment); err != nil {
		return nil, err
	}

	hash := rand.String(10)
	pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = hash
	set := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name + "-" + hash, Labels: maps.Clone(pod.Labels),
			OwnerReferences: ownedBy(deployment, "Deployment"),
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: selector.DeepCopy(), Template: *template.DeepCopy()},
	}
	if err := b.server.Client.Create(ctx, set); err != nil {
		return nil, err
	}
	pod.GenerateName = set.Name + "-"
	pod.OwnerReferences = ownedBy(set, "ReplicaSet")
	return pod, nil
}

// laterPod returns a pod of a new template whose first pod exists already.
func (b *bench) laterPod(ctx context.Context, namespace string) (*corev1.Pod, error) {
	pod, err := b.newTemplate(ctx, b.sample.pod, namespace, "shop-"+rand.String(5), 1)
	if err != nil {
		return nil, err
	}
	_, err = b.createPod(ctx, pod, injected)
	return pod, err
}

// deploy makes a Deployment of pod, with its ReplicaSet and pods.
func (b *bench) deploy(ctx context.Context, pod *corev1.Pod, namespace, name string, replicas int32) error {
	pod, err := b.newTemplate(ctx, pod, namespace, name, replicas)
	if err != nil {
		return err
	}
	for range replicas {
		if _, err := b.createPod(ctx, pod, injected); err != nil {
			return err
		}
	}
	return nil
}

// running returns a new namespace with the PodConfig and that many Deployments.
func (b *bench) running(ctx context.Context, deployments int) (string, error) {
	namespace, err := b.namespace(ctx, shopConfig)
	if err != nil {
		return "", err
	}
	return namespace, inParallel(ctx, 8, deployments, func(i int) error {
		return b.deploy(ctx, b.sample.pod, namespace, fmt.Sprintf("shop-%d", i), podsPerDeployment)
	})
}
