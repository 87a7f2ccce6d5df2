package effective

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// FromCluster reads a running pod, given as NAME or pod/NAME.
func FromCluster(ctx context.Context, cache *inputs.Cache, namespace, name string) (*Pod, error) {
	pod, err := readPod(ctx, cache.Client, namespace, name)
	if err != nil {
		return nil, err
	}
	view := cache.LiveView(ctx, namespace)
	catalog, err := view.Catalog()
	if err != nil {
		return nil, err
	}
	versions := plan.ParseRecord(pod.Metadata.Annotation()).Versions()
	p, err := running(pod, catalog.At(versions), view)
	if err != nil {
		return nil, err
	}
	hidden, err := view.Hidden(versions)
	if err != nil {
		return nil, err
	}
	for _, key := range hidden {
		if _, has := versions[key.ID()]; !has {
			continue
		}
		p.Findings.Warn(key, "spec", "you may not read this config, so the values that it set are not traced to it")
		for _, f := range p.files {
			f.hidden = true
		}
	}
	for _, h := range catalog.Histories() {
		v := h.Find(versions[h.Key.ID()])
		if v != nil {
			p.versions[h.Key] = v.Number
		}
	}
	return p, nil
}

func readPod(ctx context.Context, live client.Reader, namespace, name string) (*plan.Pod, error) {
	kind, rest, hasKind := strings.Cut(name, "/")
	if hasKind {
		if !slices.Contains([]string{"po", "pod", "pods"}, strings.ToLower(kind)) {
			return nil, cli.Usagef("%q is not a pod; name one of its pods, or give its manifest with -f and --for",
				name)
		}
		name = rest
	}
	var object unstructured.Unstructured
	object.SetAPIVersion("v1")
	object.SetKind("Pod")
	err := live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &object)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("namespace %s has no pod %q", namespace, name)
	}
	if err != nil {
		return nil, fmt.Errorf("reading pod %q: %w", name, err)
	}
	encoded, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	pod := new(plan.Pod)
	return pod, json.Unmarshal(encoded, pod)
}
