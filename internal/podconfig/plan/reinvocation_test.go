package plan_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/test/podgen"
)

// These tests are about a pod that another webhook has changed between Inlay's two passes.

func TestContainerKeepsItsFileWhenItsMountsAreCopied(t *testing.T) {
	const volume = `volumes: [{name: etc, secret: {secretName: ` + podgen.Name + `}}], `
	for name, test := range map[string]struct{ mounts, file string }{
		"a new file":        {``, `base: {empty: true}`},
		"the image's file":  {``, ``},
		"a named container": {``, `containers: [app]`},
		"a mounted file":    {`{name: etc, mountPath: /etc/app/a.conf, subPath: a.conf}`, ``},
		"a directory":       {`{name: etc, mountPath: /etc/app}`, ``},
	} {
		t.Run(name, func(t *testing.T) {
			pod := podJSON(t, `spec: {`+volume+`containers: [{name: app, image: app, volumeMounts: [`+test.mounts+`]}]}`)
			configs := specs(t, `{selector: {}, files: {f: {path: /etc/app/a.conf, `+test.file+`}}}`)
			once := admit(t, pod, configs)
			want := mounted(t, once)["app:/etc/app/a.conf"]

			copied := corev1.Container{Name: "agent", Image: "app", VolumeMounts: once.Spec.Containers[0].VolumeMounts}
			once.Spec.Containers = append(once.Spec.Containers, copied)
			files := mounted(t, admit(t, marshal(t, once), configs))
			if want == "" || files["app:/etc/app/a.conf"] != want || files["agent:/etc/app/a.conf"] != want {
				t.Errorf("got %q, want %q in both containers", files, want)
			}
		})
	}
}

func TestWhatAnotherWebhookAddsToAnExtendedVariableStays(t *testing.T) {
	for name, own := range map[string]string{"undefined": ``, "defined": `env: [{name: OPTS, value: own}]`} {
		t.Run(name, func(t *testing.T) {
			configs := specs(t, `{selector: {}, env: [{name: OPTS, value: "$(OPTS) -Dx"}]}`)
			once := admit(t, podJSON(t, `spec: {containers: [{name: app, `+own+`}]}`), configs)
			want := once.Spec.Containers[0].Env
			want[len(want)-1].Value += " -javaagent"
			if diff := cmp.Diff(want, admit(t, marshal(t, once), configs).Spec.Containers[0].Env); diff != "" {
				t.Error(diff)
			}
		})
	}
}
