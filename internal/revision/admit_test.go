package revision

import (
	"context"
	k8sjson "encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/plan"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/podgen"
)

// memoryAPI is an API server with no watch, for tests that need thousands of pods or a fake clock.
type memoryAPI struct {
	client.Client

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

func (a *memoryAPI) Create(_ context.Context, secret client.Object, _ ...client.CreateOption) error {
	a.put("Secret", secret.GetName(), secret)
	return nil
}

func (a *memoryAPI) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	kind := strings.TrimPrefix(fmt.Sprintf("%T", into), "*v1.")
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

// admitReplica admits a pod as one of no burst, with letters in place of each "#####" in it.
func admitReplica(t *testing.T, cache *Cache, pod *corev1.Pod, letters string) Answer {
	t.Helper()
	time.Sleep(2 * sharedFor)
	return admitNow(t, cache, pod, letters)
}

func admitNow(t *testing.T, cache *Cache, pod *corev1.Pod, letters string) Answer {
	t.Helper()
	text, err := k8sjson.Marshal(pod)
	must.Do(t, err)
	var parts struct {
		Metadata plan.Metadata  `json:"metadata"`
		Spec     jsontext.Value `json:"spec"`
	}
	must.Do(t, json.Unmarshal([]byte(strings.ReplaceAll(string(text), "#####", letters)), &parts))
	answer, err := cache.Admit(t.Context(), "ns", plan.NewOutline(parts.Metadata, parts.Spec), &plan.Options{}, false)
	must.Do(t, err)
	return answer
}

const tokenVolume = "kube-api-access-#####"

// reused says whether two answers have the very same patch, and not just equal ones.
func reused(a, b Answer) bool {
	return len(a.Patch) > 0 && len(b.Patch) > 0 && &a.Patch[0] == &b.Patch[0]
}

func TestReplicaGetsWhatPlanningItAfreshWould(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		labels := map[string]string{"app": "x"}
		var reuses, patches int
		for seed := range 60 {
			g := podgen.New(seed)
			pod, api := g.Pod(maps.Clone(labels)), newMemoryAPI(g.Configs("c", labels)...)
			if len(pod.Spec.Volumes) > 0 {
				rename(pod, pod.Spec.Volumes[g.IntN(len(pod.Spec.Volumes))].Name, tokenVolume)
			}
			cache := api.newCache()
			var last Answer
			for step := range 8 {
				data := map[string]string{"a.conf": fmt.Sprintf("[DEFAULT]\nstep = %d\n", step), "b.conf": ""}
				switch g.IntN(12) {
				case 0:
					api.setConfigs(g.Configs("c", labels)...)
				case 1:
					api.put("Secret", podgen.Name, &corev1.Secret{StringData: data})
				case 2:
					api.put("ConfigMap", podgen.Name, &corev1.ConfigMap{Data: data})
				case 3:
					api.put("Secret", "absent", &corev1.Secret{StringData: data})
				case 4:
					for _, name := range api.dropRevisions() {
						api.put("Secret", name, &corev1.Secret{})
					}
				case 5:
					pod.Annotations = map[bool]map[string]string{true: {"a": "b"}}[pod.Annotations == nil]
				}
				letters := fmt.Sprintf("%05d", step)
				got, want := admitReplica(t, cache, pod, letters), admitReplica(t, api.newCache(), pod, letters)
				if diff := cmp.Diff(fmt.Sprintf("%s", want), fmt.Sprintf("%s", got)); diff != "" {
					t.Fatalf("seed %d, step %d: %s", seed, step, diff)
				}
				if reused(got, last) {
					reuses++
				}
				if last = got; got.Patch != nil {
					patches++
				}
			}
		}
		if reuses < patches/5 {
			t.Errorf("only %d of %d patches were reused", reuses, patches)
		}
	})
}

func rename(pod *corev1.Pod, volume, to string) {
	text, _ := k8sjson.Marshal(pod)
	*pod = corev1.Pod{}
	_ = k8sjson.Unmarshal([]byte(strings.ReplaceAll(string(text), `"`+volume+`"`, `"`+to+`"`)), pod)
}

// overriding returns a pod that mounts a.conf of a Secret, and a config that sets an option in it.
func overriding(secret string) (*corev1.Pod, *v1alpha1.PodConfig) {
	return &corev1.Pod{Spec: corev1.PodSpec{
			Containers: []corev1.Container{{Name: "c", VolumeMounts: []corev1.VolumeMount{{Name: "etc", MountPath: "/a.conf", SubPath: "a.conf"}}}},
			Volumes:    []corev1.Volume{{Name: "etc", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}}}},
		}}, &v1alpha1.PodConfig{ObjectMeta: metav1.ObjectMeta{Name: "c"}, Spec: v1alpha1.PodConfigSpec{
			Selector: &metav1.LabelSelector{},
			Files:    map[string]v1alpha1.File{"a": {Path: "/a.conf", Format: v1alpha1.FormatOslo}},
			Conf:     map[string]runtime.RawExtension{"a": {Raw: []byte(`{"default":{"debug":true}}`)}},
		}}
}

func TestSecretsNamedLikeTheTokensVolumeAreToldApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pod, config := overriding(tokenVolume)
		api := newMemoryAPI(config)
		api.put("Secret", "kube-api-access-aaaaa", &corev1.Secret{StringData: podgen.Data})
		cache := api.newCache()
		if a, b := admitReplica(t, cache, pod, "aaaaa"), admitReplica(t, cache, pod, "bbbbb"); a.Patch == nil || !strings.Contains(b.Refusal, "does not exist") {
			t.Errorf("got %s and %s", a, b)
		}
	})
}

func TestReplicaFollowsItsNodesLabels(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pod, config := overriding(podgen.Name)
		pod.Spec.NodeName, config.Spec.NodeSelector = "n", map[string]string{"gpu": "true"}
		api := newMemoryAPI(config)
		cache := api.newCache()
		for _, gpu := range []bool{true, false, true} {
			api.put("Node", "n", &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"gpu": fmt.Sprint(gpu)}}})
			if got := admitReplica(t, cache, pod, ""); (got.Patch != nil) != gpu {
				t.Errorf("with gpu=%t: %s", gpu, got)
			}
		}
	})
}

func TestDeletedRevisionIsStoredAgainForAReplica(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pod, config := overriding(podgen.Name)
		api := newMemoryAPI(config)
		cache := api.newCache()
		first := admitReplica(t, cache, pod, "")
		names := api.dropRevisions()
		if again := admitReplica(t, cache, pod, ""); !reused(first, again) || len(names) != 1 || !slices.Equal(api.dropRevisions(), names) {
			t.Fatalf("a lone pod did not bring back %v", names)
		}

		for range burstAfter + 1 {
			admitNow(t, cache, pod, "")
		}
		api.dropRevisions()
		for deleted := time.Now(); len(api.dropRevisions()) == 0; time.Sleep(10 * time.Millisecond) {
			if time.Since(deleted) > storedFor {
				t.Fatalf("a burst did not bring back %v", names)
			}
			admitNow(t, cache, pod, "")
		}
	})
}
