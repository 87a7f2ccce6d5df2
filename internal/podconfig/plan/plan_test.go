package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
	"github.com/inlay-k8s/inlay/test/podgen"
)

const appPod = `
metadata: {labels: {app: x}}
spec:
  containers:
  - name: main
    volumeMounts:
    - {name: etc, mountPath: /etc/app/a.conf, subPath: a.conf, readOnly: true}
    - {name: etc, mountPath: /etc/app/conf.d, readOnly: true}
    - {name: data, mountPath: /data}
    - {name: gone, mountPath: /gone}
    - {name: listed, mountPath: /listed}
    - {name: etc, mountPath: /renamed, subPath: renamed}
    - {name: empty, mountPath: /empty, readOnly: true}
    - {name: data, mountPath: /image, readOnly: true}
  volumes:
  - {name: etc, secret: {secretName: etc, defaultMode: 0440}}
  - {name: data, persistentVolumeClaim: {claimName: data}}
  - {name: empty, emptyDir: {}}
  - {name: gone, secret: {secretName: gone}}
  - {name: listed, configMap: {name: etc, items: [{key: nope, path: x}]}}
`

func podJSON(t *testing.T, text string) []byte { return marshal(t, parse[corev1.Pod](t, text)) }

// Running pods carry this record. A release that computes other digests for it would restart them all.
func TestPatchHoldsOnlyWhatIsNeeded(t *testing.T) {
	_, patch := inject(t, podJSON(t, appPod), specs(t, `{selector: {}, files: {a_conf: {path: /etc/app/a.conf}}}`))
	want := `[{"op":"add","path":"/spec/volumes/-",` +
		`"value":{"name":"inlay-a-conf","secret":{"secretName":"Secret.a.conf+a","defaultMode":288}}},` +
		`{"op":"replace","path":"/spec/containers/0/volumeMounts/0",` +
		`"value":{"name":"inlay-a-conf","mountPath":"/etc/app/a.conf","subPath":"content","readOnly":true}},` +
		`{"op":"add","path":"/metadata/annotations","value":{"inlay.dev/revisions":` + fmt.Sprintf("%q", storedRecord) + `}}]`
	if diff := cmp.Diff(want, string(patch)); diff != "" {
		t.Errorf("%s\n%s", diff, patch)
	}
}

const storedRecord = `{"v":1,"configs":[{"name":"a","digest":"GmRmCeILkHVr","version":"SZnSuiVjSDmT"}],` +
	`"files":[{"path":"/etc/app/a.conf","secret":"Secret.a.conf+a","containers":["main"],"based":true}],` +
	`"shape":"Asqaa6Fnjv2N",` +
	`"edits":[{"list":"volumes","key":"inlay-a-conf","digest":"XfAeRBhF_4iq"},` +
	`{"list":"volumeMounts","in":"main","key":"/etc/app/a.conf","digest":"Y6bg8BKsNRVY",` +
	`"was":{"name":"etc","mountPath":"/etc/app/a.conf","subPath":"a.conf","readOnly":true}}]}`

func TestFindings(t *testing.T) {
	for name, test := range map[string]struct {
		specs []string
		want  string
	}{
		"file on a claim": {[]string{`files: {f: {path: /data/f}}`}, ""},
		"override on a claim": {[]string{`files: {f: {path: /data/f}}, conf: {f: {override: x}}`},
			`PodConfig "a": files.f.path: /data/f lies inside the writable volume "data" of container "main", ` +
				`and hides what that holds there`},
		"mount over a claim": {[]string{`mounts: [{name: m, mountPath: /data/, volume: {emptyDir: {}}}]`},
			`PodConfig "a": mounts[m]: /data replaces the writable volume "data" of container "main", ` +
				`and hides what that holds there`},
		"mounted Secret is missing": {[]string{`files: {f: {path: /gone/f}}`},
			`PodConfig "a": files.f.path: the base comes from volume "gone", ` +
				`but Secret "gone" does not exist in this namespace; create it`},
		"listed key is missing": {[]string{`files: {f: {path: /listed/x}}`},
			`PodConfig "a": files.f.path: the base comes from volume "listed", but ConfigMap "etc" has no key "nope"; add it`},
		"mounted key is missing": {[]string{`files: {f: {path: /renamed}}`},
			`PodConfig "a": files.f.path: the base comes from volume "etc", but that has no file "renamed"; ` +
				`add it, or set base to {empty: true}`},
		"no room for a mount point": {
			[]string{`files: {f: {path: /empty/f, base: {empty: true}}, g: {path: /image/g, base: {empty: true}}}`},
			`PodConfig "a": files.f.path: /empty/f lies inside the empty, read-only volume "empty" of container "main", ` +
				`where no mount point can be made; choose another path` + "\n" +
				`PodConfig "a": files.g.path: /image/g lies inside the read-only volume "data" of container "main"; ` +
				`the container will not start unless that path exists there`,
		},
		"named base is missing": {[]string{`files: {f: {path: /f, base: {secretKeyRef: {name: etc, key: c}}}}`},
			`PodConfig "a": files.f.base: Secret "etc" has no key "c"; add it`},
		"two bases": {[]string{`files: {f: {path: /f, base: {empty: true, secretKeyRef: {name: etc, key: a.conf}}}}`},
			`PodConfig "a": files.f.base: set exactly one of secretKeyRef, configMapKeyRef and empty`},
		"path is a directory": {[]string{`files: {f: {path: /etc/app/conf.d/x}, g: {path: /etc/app/conf.d/x/y}}`},
			`PodConfig "a": files.g.path: /etc/app/conf.d/x/y lies inside /etc/app/conf.d/x, ` +
				`which PodConfig "a" makes a file; change one of the paths`},
		"path is a mounted directory": {[]string{`files: {f: {path: /etc/app/conf.d}}`},
			`PodConfig "a": files.f.path: /etc/app/conf.d is a directory in container "main", which mounts /etc/app/conf.d; ` +
				`give the path of a file`},
		"relative path": {[]string{`files: {f: {path: etc/f}, g: {path: /etc/../g}}`},
			`PodConfig "a": files.f.path: "etc/f" is not an absolute path below /` + "\n" +
				`PodConfig "a": files.g.path: "/etc/../g" is not in its simplest form; write "/g"`},
		"conf for no file": {[]string{`files: {nova_conf: {path: /f}}, conf: {nova_cnf: {default: {a: 1}}}`},
			`PodConfig "a": conf.nova_cnf: no entry under files says where this file goes; did you mean "nova_conf"?`},
		"decimal mode": {
			[]string{
				`files: {f: {path: /f, mode: 644}, g: {path: /g, mode: 440}, h: {path: /h, mode: "rw"}, i: {path: /i, mode: 0644}}`,
			},
			`PodConfig "a": files.f.mode: 644 is a decimal number; write "0644"` + "\n" +
				`PodConfig "a": files.g.mode: 440 is a decimal number; write "0440"` + "\n" +
				`PodConfig "a": files.h.mode: "rw" is not a mode from "0000" to "0777"`,
		},
		"host path": {[]string{`mounts: [{name: m, mountPath: /m, volume: {hostPath: {path: /}}}]`},
			`PodConfig "a": mounts[m].volume.hostPath: host paths are off; ` +
				`an administrator can allow them with the chart's allowHostPath setting`},
		"file mount in a Secret's directory": {
			[]string{`mounts: [{name: m, mountPath: /etc/app/conf.d/x, subPath: x, volume: {secret: {secretName: s}}}]`},
			`PodConfig "a": mounts[m]: a file mounted inside /etc/app/conf.d, which is a Secret, ` +
				`ConfigMap or projected volume, would stop container "main" from starting; list it under files, with a base`,
		},
		"equals disagree": {[]string{
			`files: {f: {path: /f, mode: "0400"}}, env: [{name: A, value: a}],
				mounts: [{name: m, mountPath: /m, volume: {emptyDir: {}}}]`,
			`files: {f: {path: /f, mode: "0600"}}, env: [{name: A, value: b}],
				mounts: [{name: m, mountPath: /m, volume: {secret: {secretName: s}}}]`},
			`PodConfig "a": mounts[m]: PodConfig "b" has the same priority and disagrees on what is mounted at /m; ` +
				`give one of them a higher priority` + "\n" +
				`PodConfig "a": env[A]: PodConfig "b" has the same priority and disagrees on this variable; ` +
				`give one of them a higher priority` + "\n" +
				`PodConfig "a": files.f.mode: PodConfig "b" has the same priority and disagrees on this setting for /f; ` +
				`give one of them a higher priority`},
		"equals agree": {
			[]string{
				`files: {f: {path: /f, mode: "0400", owner: {uid: 1}}}, env: [{name: A, value: a}],
				mounts: [{name: m, mountPath: /m, volume: {emptyDir: {}}}]`,
				`files: {g: {path: /f, mode: 0400, owner: {uid: 1}}}, env: [{name: A, value: a}],
					mounts: [{name: other, mountPath: /m, volume: {emptyDir: {}}}]`},
			"",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for i, spec := range test.specs {
				test.specs[i] = "{selector: {}, " + spec + "}"
			}
			got := findings(t, podJSON(t, appPod), specs(t, test.specs...))
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhichConfigsSelectAPod(t *testing.T) {
	configs := specs(t,
		`selector: {matchLabels: {app: x}}`,
		`{}`,
		`{selector: {matchExpressions: [{key: app, operator: In, values: [x, z]}]}, priority: -1}`,
		`{selector: {matchExpressions: [{key: app, operator: DoesNotExist}]}}`,
		`{selector: {}, preview: true}`,
		`{selector: {}, nodeSelector: {gpu: "true"}}`,
	)
	const daemon = `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
		{nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [%s]}]}]}}}`
	const missing = `label inlay.dev/require: no config named "nope" exists in this namespace; ` +
		`create it, or remove the label`
	for pod, want := range map[string]string{
		`metadata: {labels: {app: x}}`:                                                "ca",
		`metadata: {labels: {app: z, inlay.dev/require: b}}`:                          "cb",
		`metadata: {labels: {app: x, inlay.dev/require: a}}`:                          "ca",
		`metadata: {labels: {app: x, inlay.dev/ignore: "true"}}`:                      "",
		`metadata: {labels: {app: x}, annotations: {kubernetes.io/config.mirror: m}}`: "",
		`metadata: {labels: {app: w, inlay.dev/require: nope}}`:                       missing,
		`spec: {nodeName: gpu}`:                                                       "df",
		`spec: {nodeSelector: {gpu: "true"}}`:                                         "df",
		`spec: {` + fmt.Sprintf(daemon, "gpu") + `}`:                                  "df",
		`spec: {` + fmt.Sprintf(daemon, "plain") + `}`:                                "d",
		`spec: {` + fmt.Sprintf(daemon, "gpu, b") + `}`:                               "d",
	} {
		p := planFor(t, podJSON(t, pod), configs)
		var ids []string
		for _, c := range p.Configs {
			ids = append(ids, c.Key.ID())
		}
		if got := p.Findings.Refusal() + strings.Join(ids, ""); got != want {
			t.Errorf("%s: got %q, want %q", pod, got, want)
		}
	}
}

func TestOnlyOwnerOrWritingCostsAContainer(t *testing.T) {
	for file, want := range map[string]string{
		`mode: "0400"`:                        "",
		`owner: {uid: 7}`:                     "7:7 0440",
		`owner: {uid: 0, gid: 3}, mode: 0600`: "0:3 0600",
		`readOnly: false`:                     "-:- 0666",
		`readOnly: false, owner: {uid: 7}`:    "7:7 0640",
	} {
		admitted, _ := inject(t, podJSON(t, appPod),
			specs(t, `{selector: {}, files: {f: {path: /etc/app/a.conf, `+file+`}}}`))
		spec, got := unmarshal[corev1.Pod](t, admitted).Spec, ""
		for _, c := range spec.InitContainers {
			id := func(n *int64) string { return strings.ReplaceAll(string(marshal(t, n)), "null", "-") }
			got += id(c.SecurityContext.RunAsUser) + ":" + id(c.SecurityContext.RunAsGroup) + " " +
				c.Args[0][strings.LastIndex(c.Args[0], ",")+1:]
		}
		if got != want || (len(spec.ImagePullSecrets) == 1) != (want != "") {
			t.Errorf("%s: got %q and pull secrets %v, want %q", file, got, spec.ImagePullSecrets, want)
		}
	}
}

func TestVariablesComeAfterThoseTheyReferTo(t *testing.T) {
	admitted, _ := inject(t, podJSON(t, appPod), specs(t,
		`{selector: {}, env: [{name: A, value: low}, {name: B, value: $(A)}]}`,
		`{selector: {}, priority: 1, env: [{name: C, value: c}, {name: A, value: $(C)}]}`))
	want := []corev1.EnvVar{{Name: "C", Value: "c"}, {Name: "A", Value: "$(C)"}, {Name: "B", Value: "$(A)"}}
	if diff := cmp.Diff(want, unmarshal[corev1.Pod](t, admitted).Spec.Containers[0].Env); diff != "" {
		t.Error(diff)
	}
}

func TestNewVariablesComeBeforeAReplacedOneThatRefersToThem(t *testing.T) {
	pod := podJSON(t, `spec: {containers: [{name: c, env: [{name: HOST, value: db}, {name: URL, value: old}]}]}`)
	configs := specs(t, `{selector: {}, env: [{name: OTHER, value: $(URL)}, {name: URL, value: $(LOGIN)@$(HOST)},
		{name: LOGIN, value: $(USER)/pw}, {name: USER, value: u}]}`)
	admitted, _ := inject(t, pod, configs)
	var names []string
	for _, v := range unmarshal[corev1.Pod](t, admitted).Spec.Containers[0].Env {
		names = append(names, v.Name)
	}
	if diff := cmp.Diff([]string{"HOST", "USER", "LOGIN", "URL", "OTHER"}, names); diff != "" {
		t.Error(diff)
	}
	if _, second := inject(t, admitted, configs); second != nil {
		t.Errorf("second pass: %s", second)
	}
}

func TestSchedulerGetsOneSidecarLast(t *testing.T) {
	zuul := parse[v1alpha1.ZuulTenantConfig](t, `
metadata: {name: zuul}
spec: {selector: {matchLabels: {app: x}}, container: main,
  path: /data/main.yaml, socket: /data/scheduler.socket, git: {url: "https://example.org/config"}}`)
	configs := specs(t, `{selector: {}, files: {f: {path: /f, owner: {uid: 7}}}}`).With(sidecar.Compile(zuul))
	pod := parse[corev1.Pod](t, appPod)
	pod.Spec.InitContainers = []corev1.Container{{Name: "own"}}

	admitted, _ := inject(t, marshal(t, pod), configs)
	var names []string
	for _, c := range unmarshal[corev1.Pod](t, admitted).Spec.InitContainers {
		names = append(names, c.Name)
	}
	if diff := cmp.Diff([]string{"inlay-place", "own", "inlay-render-main", "inlay-agent"}, names); diff != "" {
		t.Error(diff)
	}
	if _, second := inject(t, admitted, configs); second != nil {
		t.Errorf("second pass: %s", second)
	}
}

// FuzzRecord feeds in the one thing that a pod's creator fully controls and that Inlay reads back.
func FuzzRecord(f *testing.F) {
	f.Add(storedRecord, 0)
	f.Add(`{"v":1,"edits":[{"list":"env","in":"main0","key":"A","was":7},{"list":"volumes","key":"inlay-f0","was":{}}]}`,
		3)
	f.Fuzz(func(t *testing.T, record string, seed int) {
		g := podgen.New(seed)
		pod := g.Pod(app)
		pod.Annotations = map[string]string{v1alpha1.RevisionsAnnotation: record}
		data := marshal(t, pod)
		if p := planFor(t, data, compile(g.Configs("c", app))); !p.Findings.Refused() {
			admitted, err := plan.Apply(data, p.Patch())
			if err != nil || json.Unmarshal(admitted, new(struct{})) != nil {
				t.Fatalf("the patch does not apply: %v", err)
			}
		}
	})
}
