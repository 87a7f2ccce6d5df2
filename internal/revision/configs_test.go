package revision

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// configAPI is an API server with no watch, whose lists take longer the more they hold. Every Secret exists in it, but no revision.
type configAPI struct {
	client.Client
	cache *Cache
	// throttled makes lists wait as they do on a busy cluster with a current etcd.
	throttled bool

	mu      sync.Mutex
	configs map[string]v1alpha1.PodConfig
	// lists counts those of all the configs, and wholes the configs that were read with their spec.
	lists, wholes int
}

const (
	listingEach    = 150 * time.Microsecond
	progressPeriod = 100 * time.Millisecond
)

// withConfigs runs a test with n PodConfigs, of which only config-0 selects the pod.
func withConfigs(t *testing.T, n int, test func(*testing.T, *configAPI)) {
	inBubble(t, func(t *testing.T, _ *slowSecret) {
		api := &configAPI{configs: map[string]v1alpha1.PodConfig{}}
		api.cache = NewCache(api, Kinds{PodConfigs: true})
		for i := range n {
			api.put(fmt.Sprint("config-", i), fmt.Sprint(i))
		}
		test(t, api)
	})
}

func (a *configAPI) put(name, app string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	generation := a.configs[name].Generation + 1
	a.configs[name] = v1alpha1.PodConfig{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Generation: generation},
		Spec: v1alpha1.PodConfigSpec{
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}},
			Files:    map[string]v1alpha1.File{"a": {Path: "/a"}, "b": {Path: "/b"}},
			Env:      []v1alpha1.EnvVar{{EnvVar: corev1.EnvVar{Name: name, Value: fmt.Sprint(name, "@", generation)}}},
		},
	}
}

func (a *configAPI) delete(name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.configs, name)
}

func (a *configAPI) reads() (lists, wholes int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	lists, wholes, a.lists, a.wholes = a.lists, a.wholes, 0, 0
	return lists, wholes
}

func (a *configAPI) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	defer time.Sleep(latency)
	a.mu.Lock()
	defer a.mu.Unlock()
	config, found := a.configs[key.Name]
	switch into := into.(type) {
	case *corev1.Secret:
		into.ResourceVersion, into.Data, found = "1", map[string][]byte{"key": nil}, !strings.HasPrefix(key.Name, plan.Prefix)
	case *v1alpha1.PodConfig:
		*into = config
		a.wholes++
	case *metav1.PartialObjectMetadata:
		into.ObjectMeta, found = config.ObjectMeta, found || into.Kind == SecretKind.Kind
		into.ResourceVersion = "1"
	}
	if !found {
		return apierrors.NewNotFound(v1alpha1.GroupVersion.WithResource("podconfigs").GroupResource(), key.Name)
	}
	return nil
}

func (a *configAPI) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	if a.throttled {
		time.Sleep(time.Until(time.Now().Truncate(progressPeriod).Add(progressPeriod)))
	}
	a.mu.Lock()
	items := slices.Collect(maps.Values(a.configs))
	if limit := int(new(client.ListOptions).ApplyOptions(options).Limit); limit > 0 {
		list.SetRemainingItemCount(new(int64(len(items) - limit)))
		items = items[:limit]
	} else {
		a.lists++
	}
	switch list := list.(type) {
	case *v1alpha1.PodConfigList:
		list.Items = items
		a.wholes += len(items)
	case *metav1.PartialObjectMetadataList:
		for _, item := range items {
			list.Items = append(list.Items, metav1.PartialObjectMetadata{ObjectMeta: item.ObjectMeta})
		}
	}
	a.mu.Unlock()
	time.Sleep(latency + time.Duration(len(items)-1)*listingEach)
	return nil
}

// admit returns the configs that a pod gets, each with its generation, and how long the pod waits.
func (a *configAPI) admit(t *testing.T) (got string, waited time.Duration) {
	t.Helper()
	pod := plan.NewOutline(plan.Metadata{Labels: map[string]string{"app": "0"}}, []byte(`{
		"containers": [{"name": "c", "volumeMounts": [{"name": "a", "mountPath": "/a", "subPath": "key"}, {"name": "b", "mountPath": "/b", "subPath": "key"}]}],
		"volumes": [{"name": "a", "secret": {"secretName": "a"}}, {"name": "b", "secret": {"secretName": "b"}}]}`))
	time.Sleep(10 * time.Millisecond)
	start := time.Now()
	answer, err := a.cache.Admit(t.Context(), "ns", pod, &plan.Options{}, true)
	if err != nil || answer.Refusal != "" {
		t.Fatal(answer.Refusal, err)
	}
	injections := regexp.MustCompile(`"value":"([^"]+@\d+)"`).FindAllSubmatch(answer.Patch, -1)
	var names []string
	for _, injection := range injections {
		names = append(names, string(injection[1])+" ")
	}
	slices.Sort(names)
	return strings.Join(names, ""), time.Since(start)
}

func (a *configAPI) startBurst(t *testing.T) {
	for range burstAfter + 1 {
		a.admit(t)
	}
}

func TestALonePodWaitsForItsChecksAllAtOnce(t *testing.T) {
	withConfigs(t, 1, func(t *testing.T, api *configAPI) {
		if _, waited := api.admit(t); waited != 5*latency {
			t.Errorf("the first pod waited %v, want a list, two Secrets and two revisions in turn", waited)
		}
		if _, waited := api.admit(t); waited != latency {
			t.Errorf("the second pod waited %v, want %v", waited, latency)
		}
	})
}

func TestOnlyChangedConfigsAreReadAgain(t *testing.T) {
	withConfigs(t, 10, func(t *testing.T, api *configAPI) {
		api.admit(t)
		api.reads()
		api.put("config-0", "0")
		api.put("new", "0")
		api.delete("config-5")
		got, _ := api.admit(t)
		if _, wholes := api.reads(); got != "config-0@2 new@1 " || wholes != 2 {
			t.Errorf("got %q from %d configs read whole", got, wholes)
		}
		api.delete("new")
		if got, _ := api.admit(t); got != "config-0@2 " {
			t.Errorf("after a deletion: got %q", got)
		}
	})
}

func TestABurstDoesNotWaitForThrottledLists(t *testing.T) {
	withConfigs(t, 1, func(t *testing.T, api *configAPI) {
		api.throttled = true
		for range slowBurstAfter {
			api.admit(t)
		}
		var total time.Duration
		for range 100 {
			_, waited := api.admit(t)
			total += waited
		}
		if total > 100*latency {
			t.Errorf("100 pods waited %v in all", total)
		}
	})
}

func TestSlowChecksMakeNoBurstOfPodsThatEachFollowAWrite(t *testing.T) {
	withConfigs(t, 1, func(t *testing.T, api *configAPI) {
		api.throttled = true
		api.admit(t)
		for generation := 2; generation < 50; generation++ {
			api.put("config-0", "0")
			for range slowBurstAfter {
				if got, _ := api.admit(t); got != fmt.Sprintf("config-0@%d ", generation) {
					t.Fatalf("got %q after write %d", got, generation)
				}
			}
		}
	})
}

func TestABurstSeldomListsACrowd(t *testing.T) {
	withConfigs(t, 1000, func(t *testing.T, api *configAPI) {
		api.startBurst(t)
		api.reads()
		for range 1000 {
			if _, waited := api.admit(t); waited > 0 {
				t.Fatalf("a pod waited %v", waited)
			}
		}
		if lists, _ := api.reads(); lists != 2 {
			t.Errorf("%d lists in ten seconds, want 2", lists)
		}
	})
}

func TestHowSoonAWriteToACrowdIsSeenWithoutItsEvent(t *testing.T) {
	for name, c := range map[string]struct {
		write  func(*configAPI)
		want   string
		within time.Duration
	}{
		"an edit":        {func(a *configAPI) { a.put("config-0", "0") }, "config-0@2 ", sharedFor},
		"a new config":   {func(a *configAPI) { a.put("new", "0") }, "config-0@1 new@1 ", sharedFor},
		"a deletion":     {func(a *configAPI) { a.delete("config-0") }, "", sharedFor},
		"a new selector": {func(a *configAPI) { a.put("config-1", "0") }, "config-0@1 config-1@2 ", crowdListedFor},
	} {
		t.Run(name, func(t *testing.T) {
			withConfigs(t, 1000, func(t *testing.T, api *configAPI) {
				api.admit(t)
				c.write(api)
				if got, _ := api.admit(t); got != c.want {
					t.Errorf("a lone pod got %q, want %q", got, c.want)
				}
			})
			withConfigs(t, 1000, func(t *testing.T, api *configAPI) {
				api.startBurst(t)
				c.write(api)
				for written := time.Now(); ; {
					if got, waited := api.admit(t); got == c.want {
						break
					} else if arrived := time.Since(written) - waited; arrived > c.within {
						t.Fatalf("a pod that came %v later in a burst still got %q", arrived, got)
					}
				}
			})
		})
	}
}
