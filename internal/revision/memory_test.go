package revision

import (
	"context"
	k8sjson "encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/podgen"
)

// memoryAPI is an API server with no watch, for tests that need thousands of pods or a fake clock.
type memoryAPI struct {
	client.Client
	// creating is how long it takes to create a Secret.
	creating time.Duration

	mu      sync.Mutex
	version int64
	configs []v1alpha1.PodConfig
	// objects are by kind and name.
	objects map[[2]string]client.Object
}

func newMemoryAPI(configs ...*v1alpha1.PodConfig) *memoryAPI {
	a := &memoryAPI{objects: map[[2]string]client.Object{}}
	a.setConfigs(configs...)
	a.put("Secret", podgen.Name, &corev1.Secret{StringData: podgen.Data})
	a.put("ConfigMap", podgen.Name, &corev1.ConfigMap{Data: podgen.Data})
	return a
}

func (a *memoryAPI) setConfigs(configs ...*v1alpha1.PodConfig) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.version++
	a.configs = nil
	for _, pc := range configs {
		pc.Generation = a.version
		a.configs = append(a.configs, *pc)
	}
}

func (a *memoryAPI) put(kind, name string, object client.Object) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.version++
	object.SetName(name)
	object.SetUID("uid")
	object.SetResourceVersion(fmt.Sprint(a.version))
	a.objects[[2]string{kind, name}] = object
}

// dropRevisions deletes them, and returns their names.
func (a *memoryAPI) dropRevisions() (names []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.objects, func(key [2]string, o client.Object) bool {
		if Is(o) {
			names = append(names, key[1])
		}
		return Is(o)
	})
	return names
}

func (a *memoryAPI) Create(ctx context.Context, secret client.Object, _ ...client.CreateOption) error {
	if time.Sleep(a.creating); ctx.Err() != nil {
		return ctx.Err()
	}
	a.put("Secret", secret.GetName(), secret)
	return nil
}

// Patch takes every patch for one that removes the annotations.
func (a *memoryAPI) Patch(_ context.Context, secret client.Object, _ client.Patch, _ ...client.PatchOption) error {
	a.annotate(secret.GetName(), nil)
	return nil
}

// annotate replaces a Secret's annotations, and returns those that it had.
func (a *memoryAPI) annotate(name string, annotations map[string]string) map[string]string {
	a.mu.Lock()
	old := a.objects[[2]string{"Secret", name}]
	a.mu.Unlock()
	secret := old.DeepCopyObject().(client.Object)
	secret.SetAnnotations(annotations)
	a.put("Secret", name, secret)
	return old.GetAnnotations()
}

func (a *memoryAPI) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	kind := reflect.TypeOf(into).Elem().Name()
	switch into := into.(type) {
	case *metav1.PartialObjectMetadata:
		kind = into.Kind
	case *v1alpha1.PodConfig:
		*into = a.configs[slices.IndexFunc(a.configs, func(pc v1alpha1.PodConfig) bool { return pc.Name == key.Name })]
		return nil
	}
	if object, found := a.objects[[2]string{kind, key.Name}]; found {
		return convert(object, into)
	}
	return apierrors.NewNotFound(corev1.Resource(kind), key.Name)
}

func (a *memoryAPI) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return convert(&v1alpha1.PodConfigList{Items: a.configs}, list)
}

func convert(from, to runtime.Object) error {
	text, err := k8sjson.Marshal(from)
	if err != nil {
		return err
	}
	return k8sjson.Unmarshal(text, to)
}

func (a *memoryAPI) newCache() *Cache { return NewCache(a, Kinds{PodConfigs: true}) }
