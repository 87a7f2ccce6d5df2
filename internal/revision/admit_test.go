package revision

import (
	"context"
	k8sjson "encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
	"github.com/inlay-k8s/inlay/test/must"
	"github.com/inlay-k8s/inlay/test/podgen"
)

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
		for seed := range 100 {
			g := podgen.New(seed)
			pod, api := g.Pod(maps.Clone(labels)), newMemoryAPI(g.Configs("c", labels)...)
			if len(pod.Spec.Volumes) > 0 {
				rename(pod, pod.Spec.Volumes[g.IntN(len(pod.Spec.Volumes))].Name, tokenVolume)
			}
			cache := api.newCache()
			var last Answer
			for step := range 8 {
				data := map[string]string{"a.conf": fmt.Sprintf("[DEFAULT]\nstep = %d\n", step), "b.conf": ""}
				switch g.IntN(16) {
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
				case 6:
					pod.Labels = map[bool]map[string]string{true: labels, false: {v1alpha1.RequireLabel: "c-0"}}[pod.Labels["app"] == ""]
				case 7:
					pod.Spec = g.Pod(nil).Spec
				case 8:
					pod = injected(t, pod, admitReplica(t, cache, pod, "#####").Patch)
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
		if reuses < patches/6 {
			t.Errorf("only %d of %d patches were reused", reuses, patches)
		}
	})
}

func injected(t *testing.T, pod *corev1.Pod, patch []byte) *corev1.Pod {
	text, err := k8sjson.Marshal(pod)
	must.Do(t, err)
	text, err = plan.Apply(text, patch)
	must.Do(t, err)
	pod = new(corev1.Pod)
	must.Do(t, k8sjson.Unmarshal(text, pod))
	return pod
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

func TestReplicaKeepsItsRevisionFromBeingSwept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pod, config := overriding(podgen.Name)
		api := newMemoryAPI(config)
		cache := api.newCache()
		name := plan.ParseRecord(injected(t, pod, admitReplica(t, cache, pod, "").Patch).Annotations[v1alpha1.RevisionsAnnotation]).Files[0].Revision
		api.annotate(name, map[string]string{v1alpha1.UnusedAnnotation: "2000-01-01T00:00:00Z"})
		admitReplica(t, cache, pod, "")
		if left := api.annotate(name, nil); len(left) > 0 {
			t.Errorf("the revision still has %v", left)
		}
	})
}

func TestReplicaFollowsItsSchema(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pod, config := overriding(podgen.Name)
		config.Spec.Files["a"] = v1alpha1.File{Path: "/a.conf", Schema: "s"}
		api := newMemoryAPI(config)
		cache := api.newCache()
		for _, kind := range []string{"boolean", "integer", "boolean"} {
			imported, err := schema.Import("s", []byte(`{"options": {"DEFAULT": {"opts": [{"name": "debug", "dest": "debug", "type": "`+kind+` value"}]}}}`))
			must.Do(t, err)
			api.put(v1alpha1.ConfigSchemaKind, "s", imported)
			if got := admitReplica(t, cache, pod, ""); (got.Refusal == "") != (kind == "boolean") {
				t.Errorf("with debug as %s: %s", kind, got)
			}
		}
	})
}

func TestEachReplicaIsWarnedOfItsOwnVolume(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pod, config := overriding(podgen.Name)
		pod.Spec.Volumes = []corev1.Volume{{Name: tokenVolume}}
		pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: tokenVolume, MountPath: "/data"}}
		config.Spec.Files["a"] = v1alpha1.File{Path: "/data/a.conf", Format: v1alpha1.FormatOslo, Base: &v1alpha1.Base{Empty: true}}
		cache := newMemoryAPI(config).newCache()
		for _, letters := range []string{"aaaaa", "bbbbb"} {
			if got := admitReplica(t, cache, pod, letters); len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], letters) {
				t.Errorf("%s got %s", letters, got)
			}
		}
	})
}

func TestAPodThatGivesUpDoesNotFailThoseThatShareItsWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pod, config := overriding(podgen.Name)
		api := newMemoryAPI(config)
		api.creating = time.Second
		cache := api.newCache()
		spec, err := k8sjson.Marshal(pod.Spec)
		must.Do(t, err)

		hasty := make(chan Answer, 1)
		go func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
			defer cancel()
			answer, _ := cache.Admit(ctx, "ns", plan.NewOutline(plan.Metadata{}, spec), &plan.Options{}, false)
			hasty <- answer
		}()
		if patient := admitReplica(t, cache, pod, ""); patient.Patch == nil {
			t.Errorf("the patient pod got %s", patient)
		}
		const want = `PodConfig "c": storing /a.conf: the API server did not answer in time; the pod can be created once that is mended`
		if got := (<-hasty).Refusal; got != want {
			t.Errorf("the hasty pod got %q", got)
		}
	})
}
