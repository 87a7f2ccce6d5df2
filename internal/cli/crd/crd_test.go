package crd

import (
	"slices"
	"strings"
	"testing"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

func TestCheck(t *testing.T) {
	const mount = `"mountPath": "/a", "volume": {}`
	for spec, want := range map[string]Fault{
		`null`:                      {"spec", "is missing"},
		`{"onChange": "restart"}`:   {"onChange", `"restart" is not one of Auto, Restart, None; did you mean "Restart"?`},
		`{"env": [{"name": null}]}`: {"env[0].name", "is missing"},
		`{"env": [{"name": "a", "containers": ["b", "b"]}]}`: {
			"env[0].containers[1]", `repeats "b"`,
		},
		`{"files": {"a": {"path": "/a", "owner": {"uid": -1}}}}`: {
			"files.a.owner.uid", "-1 is below the minimum 0",
		},
		`{"files": {"a": {"path": "/a", "owner": {"uid": 2147483648}}}}`: {
			"files.a.owner.uid", "2147483648 is above the maximum 2147483647",
		},
		`{"files": {"a": {"path": "/a", "base": {"secretKeyRef": {"name": "", "key": "k"}}}}}`: {
			"files.a.base.secretKeyRef.name", "has 0 characters, and needs at least 1",
		},
		`{"mounts": [{"name": "a", ` + mount + `}, {"name": "a", ` + mount + `}]}`: {"mounts[1]", `repeats name "a"`},
		`{"mounts": [{"name": "A", ` + mount + `}]}`: {
			"mounts[0].name", `"A" does not match ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`,
		},
		`{"mounts": [{"name": "` + strings.Repeat("a", 64) + `", ` + mount + `}]}`: {
			"mounts[0].name", "has 64 characters, and may have 63",
		},
	} {
		if got := Check(v1alpha1.PodConfigKind, []byte(`{"spec": `+spec+`}`)); !slices.Equal(got, []Fault{want}) {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestFormatsAreTheCRDs(t *testing.T) {
	enum := specs()[v1alpha1.PodConfigKind].Properties["files"].Values.Properties["format"].Enum
	if !slices.Equal(enum, v1alpha1.Formats()) {
		t.Errorf("the CRD has %q, and the API %q", enum, v1alpha1.Formats())
	}
}
