package kube

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/programs"
)

// InlayNamespace is where the harnesses install Inlay.
const InlayNamespace = "inlay-system"

// Cluster holds clients with no cache and no rate limit. Client knows the built-in kinds and Inlay's.
type Cluster struct {
	Kubeconfig string
	Config     *rest.Config
	Client     client.Client
	Clientset  kubernetes.Interface
}

// Connect makes clients from a kubeconfig file.
func Connect(kubeconfig string) (*Cluster, error) {
	log.SetLogger(logr.Discard())
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	config.WarningHandlerWithContext = warningSink{}

	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	c := &Cluster{Kubeconfig: kubeconfig, Config: config}
	c.Client, err = client.New(config,
		client.Options{Scheme: scheme, FieldOwner: "test", FieldValidation: metav1.FieldValidationStrict})
	if err != nil {
		return nil, err
	}
	c.Clientset, err = kubernetes.NewForConfig(config)
	return c, err
}

// Namespace creates a fresh namespace, and starts its deletion when the test ends.
func (c *Cluster) Namespace(t testing.TB) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	if err := c.Client.Create(t.Context(), namespace); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Client.Delete(context.WithoutCancel(t.Context()), namespace); client.IgnoreNotFound(err) != nil {
			t.Error(err)
		}
	})
	return namespace.Name
}

// Decode reads a stream of YAML or JSON documents.
func Decode(manifests string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(manifests), 4096); ; {
		var document runtime.RawExtension
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(bytes.TrimSpace(document.Raw)) == 0 {
			continue
		}
		obj := &unstructured.Unstructured{}
		if err := obj.UnmarshalJSON(document.Raw); err != nil {
			return nil, err
		}
		objects = append(objects, obj)
	}
}

// Apply applies each document on the server's side, in order. A namespace that is not empty replaces the documents'
// own.
func (c *Cluster) Apply(ctx context.Context, namespace, manifests string, options ...client.ApplyOption) error {
	objects, err := Decode(manifests)
	if err != nil {
		return err
	}
	for _, obj := range objects {
		if namespace != "" {
			obj.SetNamespace(namespace)
		}
		if err := c.ApplyObject(ctx, obj, options...); err != nil {
			return err
		}
	}
	return nil
}

// ApplyObject applies obj on the server's side, and leaves the result in it.
func (c *Cluster) ApplyObject(
	ctx context.Context, obj *unstructured.Unstructured, options ...client.ApplyOption,
) error {
	configuration := client.ApplyConfigurationFromUnstructured(obj)
	if err := c.Client.Apply(ctx, configuration, append(options, client.ForceOwnership)...); err != nil {
		return fmt.Errorf("%s %s: %w", obj.GetKind(), obj.GetName(), err)
	}
	return nil
}

// Command returns a command whose KUBECONFIG names this cluster.
func (c *Cluster) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig)
	return cmd
}

// Kubectl runs kubectl and returns its standard output. An error holds its standard error.
func (c *Cluster) Kubectl(ctx context.Context, args ...string) (string, error) {
	return c.run(ctx, "kubectl", args)
}

// Helm does the same with helm.
func (c *Cluster) Helm(ctx context.Context, args ...string) (string, error) {
	return c.run(ctx, "helm", args)
}

func (c *Cluster) run(ctx context.Context, name string, args []string) (string, error) {
	program, err := programs.Find(ctx, name)
	if err != nil {
		return "", err
	}
	return programs.Output(c.Command(ctx, program, args...))
}

type warningSink struct{}

func (warningSink) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if warnings, ok := ctx.Value(warningSink{}).(*[]string); ok {
		*warnings = append(*warnings, text)
	}
}

// WithWarnings returns a context whose requests append the API server's warnings to the slice. Use it from one
// goroutine.
func WithWarnings(ctx context.Context, warnings *[]string) context.Context {
	return context.WithValue(ctx, warningSink{}, warnings)
}
