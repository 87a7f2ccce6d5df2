package plan_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// oneConfigMap gives the same object to whoever asks for keys, and fails the test if its values are asked for.
type oneConfigMap struct {
	inputs
	t    *testing.T
	keys *plan.Object
}

func (in oneConfigMap) Keys(render.RefKind, string) (*plan.Object, error) { return in.keys, nil }

func (in oneConfigMap) Object(_ render.RefKind, name string) (*plan.Object, error) {
	in.t.Errorf("the values of %q were read", name)
	return in.keys, nil
}

func TestFileMountFollowsItsConfigMapWithoutHoldingItsValues(t *testing.T) {
	configs := specs(t, `{selector: {},
		mounts: [{name: m, mountPath: /m, subPath: ca.crt, volume: {configMap: {name: ca}}}]}`)
	pod := unmarshal[plan.Pod](t, podJSON(t, `spec: {containers: [{name: main}]}`))
	hashWith := func(keys *plan.Object) string {
		p, err := plan.New(pod, configs, oneConfigMap{t: t, keys: keys}, options)
		if err != nil {
			t.Fatal(err)
		}
		return p.InjectionHash()
	}
	whole := func(value string) *plan.Object {
		return plan.ConfigMapObject(&corev1.ConfigMap{Data: map[string]string{"ca.crt": value}})
	}

	one := hashWith(whole("one").WithoutValues())
	if want := hashWith(whole("one")); one != want {
		t.Errorf("the hash is %s without the values, and %s with them", one, want)
	}
	if one == hashWith(whole("two").WithoutValues()) {
		t.Error("a new value leaves the hash as it was")
	}
}
