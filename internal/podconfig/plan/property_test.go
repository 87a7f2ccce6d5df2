package plan_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/test/podgen"
)

var app = map[string]string{"app": "x"}

func forSeeds(t *testing.T, check func(*testing.T, podgen.Generator, *corev1.Pod, []*v1alpha1.PodConfig)) {
	t.Parallel()
	for seed := range 250 {
		g := podgen.New(seed)
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, g, g.Pod(app), g.Configs("c", app)) }) {
			return
		}
	}
}

// expected applies the rules of who gets a file, in the plainest way, to what the containers had.
func expected(had map[string]string, pod *corev1.Pod, configs []*v1alpha1.PodConfig) map[string]string {
	want := maps.Clone(had)
	for i, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		regular := i >= len(pod.Spec.InitContainers)
		for _, pc := range configs {
			for _, m := range pc.Spec.Mounts {
				if slices.Contains(m.Containers, c.Name) || len(m.Containers) == 0 && regular {
					maps.DeleteFunc(want, func(key, _ string) bool { return strings.HasPrefix(key, c.Name+":"+m.MountPath+"/") })
					want[c.Name+":"+m.MountPath] = "emptyDir"
				}
			}
			for _, f := range pc.Spec.Files {
				anyMounts := slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers),
					func(other corev1.Container) bool { return mounts(had, other, f.Path) })
				key := c.Name + ":" + f.Path
				if slices.Contains(f.Containers, c.Name) ||
					len(f.Containers) == 0 && (mounts(had, c, f.Path) || !anyMounts && regular) {
					want[key] += "+" + pc.Name
				}
			}
		}
	}
	return want
}

func mounts(had map[string]string, c corev1.Container, file string) bool {
	return had[c.Name+":"+file] != "" ||
		slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == file })
}

func TestEachContainerGetsItsFilesAndKeepsTheRest(t *testing.T) {
	forSeeds(t, func(t *testing.T, _ podgen.Generator, pod *corev1.Pod, configs []*v1alpha1.PodConfig) {
		admitted, _ := inject(t, marshal(t, pod), compile(configs))
		want := expected(mounted(t, pod), pod, configs)
		if diff := cmp.Diff(want, mounted(t, unmarshal[corev1.Pod](t, admitted))); diff != "" {
			t.Errorf("%s\n%s", diff, admitted)
		}
	})
}

func TestSecondPassIsEmptyAndPatchIsFixed(t *testing.T) {
	forSeeds(t, func(t *testing.T, _ podgen.Generator, pod *corev1.Pod, configs []*v1alpha1.PodConfig) {
		admitted, first := inject(t, marshal(t, pod), compile(configs))
		if _, second := inject(t, admitted, compile(configs)); second != nil {
			t.Errorf("second pass: %s", second)
		}
		slices.Reverse(configs)
		if _, again := inject(t, marshal(t, pod), compile(configs)); !bytes.Equal(first, again) {
			t.Errorf("the same pod got two patches:\n%s\n%s", first, again)
		}
	})
}

func TestUnknownFieldsSurviveInjectionAndItsUndoing(t *testing.T) {
	forSeeds(t, func(t *testing.T, _ podgen.Generator, pod *corev1.Pod, configs []*v1alpha1.PodConfig) {
		future := strings.NewReplacer(`"mountPath"`, `"future":{"a":1},"mountPath"`, `"image"`, `"future":2,"image"`,
			`"containers"`, `"future":3,"containers"`, `"secretName"`, `"future":4,"secretName"`, `"value"`,
			`"future":5,"value"`)
		original := []byte(future.Replace(string(marshal(t, pod))))
		admitted, _ := inject(t, original, compile(configs))
		for _, field := range []string{`"future":2`, `"future":3`, `"future":4`} {
			if had, has := bytes.Count(original, []byte(field)), bytes.Count(admitted, []byte(field)); has < had {
				t.Errorf("%s was there %d times, and now is %d times", field, had, has)
			}
		}

		undone, _ := inject(t, admitted, plan.NewConfigs())
		// Undoing leaves empty lists behind, and the pull secret.
		leftovers := cmpopts.IgnoreMapEntries(func(key string, value any) bool {
			return key == "imagePullSecrets" || slices.Contains([]string{"[]", "map[]"}, fmt.Sprint(value))
		})
		if diff := cmp.Diff(unmarshal[any](t, original), unmarshal[any](t, undone), leftovers); diff != "" {
			t.Error(diff)
		}
	})
}

func variables(pod *corev1.Pod) map[string]corev1.EnvVar {
	all := map[string]corev1.EnvVar{}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, variable := range c.Env {
			all[c.Name+":"+variable.Name] = variable
		}
	}
	return all
}

func sameEffect(t *testing.T, fresh, again []byte) {
	t.Helper()
	want, got := unmarshal[corev1.Pod](t, fresh), unmarshal[corev1.Pod](t, again)
	if diff := cmp.Diff(mounted(t, want), mounted(t, got)) + cmp.Diff(variables(want), variables(got)); diff != "" {
		t.Errorf("%s\n%s", diff, again)
	}
	if len(want.Spec.Volumes) != len(got.Spec.Volumes) || len(want.Spec.InitContainers) != len(got.Spec.InitContainers) {
		t.Errorf("left something behind:\n%s\n%s", fresh, again)
	}
}

// A restored backup, or `kubectl debug --copy-to`, creates a pod that was injected under other configs.
func TestCopyOfInjectedPodGetsWhatAFreshOneWould(t *testing.T) {
	forSeeds(t, func(t *testing.T, g podgen.Generator, pod *corev1.Pod, configs []*v1alpha1.PodConfig) {
		old, _ := inject(t, marshal(t, pod), compile(g.Configs("old", app)))
		again, _ := inject(t, old, compile(configs))
		fresh, _ := inject(t, marshal(t, pod), compile(configs))
		sameEffect(t, fresh, again)
	})
}

func TestReinvocationReachesContainersThatOtherWebhooksAdded(t *testing.T) {
	forSeeds(t, func(t *testing.T, g podgen.Generator, pod *corev1.Pod, configs []*v1alpha1.PodConfig) {
		once, _ := inject(t, marshal(t, pod), compile(configs))
		injected, own := unmarshal[corev1.Pod](t, once), len(pod.Spec.Volumes)
		early, late := g.Container("early", pod), g.Container("late", pod)
		for _, v := range pod.Spec.Volumes[own:] {
			if strings.HasPrefix(v.Name, plan.Prefix) {
				t.Skip("the other webhook would have chosen a name that is taken")
			}
			injected.Spec.Volumes = append(injected.Spec.Volumes, v)
		}
		for _, p := range []*corev1.Pod{pod, injected} {
			p.Spec.InitContainers = slices.Insert(p.Spec.InitContainers, 0, early)
			p.Spec.Containers = append(p.Spec.Containers, late)
		}
		again, _ := inject(t, marshal(t, injected), compile(configs))
		fresh, _ := inject(t, marshal(t, pod), compile(configs))
		sameEffect(t, fresh, again)
	})
}

// Templates that were made from a running pod often keep its annotations.
func TestRecordWithoutItsInjectionIsNotBelieved(t *testing.T) {
	forSeeds(t, func(t *testing.T, _ podgen.Generator, pod *corev1.Pod, configs []*v1alpha1.PodConfig) {
		fresh, _ := inject(t, marshal(t, pod), compile(configs))
		pod.Annotations = unmarshal[corev1.Pod](t, fresh).Annotations
		again, _ := inject(t, marshal(t, pod), compile(configs))
		sameEffect(t, fresh, again)
	})
}
