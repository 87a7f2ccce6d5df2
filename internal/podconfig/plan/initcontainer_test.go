package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

const (
	ownedFile = `{selector: {}, files: {f: {path: /f, owner: {uid: 7}}}, conf: {f: {override: x}}}`
	imageFile = `{selector: {}, files: {f: {path: /etc/f.yaml}}, conf: {f: {a: 1}}}`
)

func initContainerNames(pod *corev1.Pod) string {
	var names []string
	for _, c := range pod.Spec.InitContainers {
		names = append(names, c.Name)
	}
	return strings.Join(names, " ")
}

func TestWhenAFileIsRenderedAtStart(t *testing.T) {
	const (
		writer = `{name: writer, volumeMounts: [{name: v, mountPath: /out}]}`
		reader = `{name: reader, volumeMounts: [{name: v, mountPath: /etc}]}`
		empty  = `volumes: [{name: v, emptyDir: {}}]`
	)
	for name, test := range map[string]struct{ pod, file, want string }{
		"in the image":    {`containers: [{name: reader}]`, ``, "inlay-place inlay-render-reader"},
		"an empty base":   {`containers: [{name: reader}]`, `base: {empty: true}`, ""},
		"nothing written": {`containers: [` + reader + `], ` + empty, ``, ""},
		"a claim": {
			`containers: [` + reader + `], volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]`, ``,
			"inlay-place inlay-render-reader",
		},
		"an init container writes it": {
			`initContainers: [` + writer + `], containers: [` + reader + `, {name: other}], ` + empty, ``,
			"inlay-place writer inlay-render-reader",
		},
		"an init container reads it": {
			`initContainers: [` + writer + `, ` + reader + `], containers: [{name: other}], ` + empty, `containers: [reader]`,
			"inlay-place writer inlay-render-reader reader",
		},
		"it is written too late": {
			`initContainers: [` + reader + `, ` + writer + `], containers: [{name: other}], ` + empty, `containers: [reader]`,
			"reader writer",
		},
	} {
		t.Run(name, func(t *testing.T) {
			configs := specs(t, `{selector: {}, files: {f: {path: /etc/f.yaml, `+test.file+`}}, conf: {f: {a: 1}}}`)
			if got := initContainerNames(admit(t, podJSON(t, "spec: {"+test.pod+"}"), configs)); got != test.want {
				t.Errorf("got the init containers %q, want %q", got, test.want)
			}
		})
	}
}

// The first release laid such a file on nothing.
func TestPodFromTheFirstReleaseKeepsItsEmptyBaseUntilAnEdit(t *testing.T) {
	pod := admit(t, podJSON(t, `spec: {containers: [{name: c}]}`),
		specs(t, `{selector: {}, files: {f: {path: /etc/f.yaml, base: {empty: true}}}, conf: {f: {a: 1}}}`))
	fresh := planFor(t, podJSON(t, `spec: {containers: [{name: c}]}`), specs(t, imageFile))
	record := plan.ParseRecord(pod.Annotations[v1alpha1.RevisionsAnnotation])
	record.Configs[0].Digest, record.Files[0].FromScratch = fresh.ConfigHash(fresh.Configs[0]), false
	pod.Annotations[v1alpha1.RevisionsAnnotation] = string(encodeRecord(t, record))

	kept := planFor(t, marshal(t, pod), specs(t, imageFile))
	if kept.Files[0].AtStart || kept.InjectionHash() != record.InjectionHash {
		t.Error("the upgrade would restart the pod")
	}
	edited := planFor(t, marshal(t, pod), specs(t, strings.Replace(imageFile, "a: 1", "a: 2", 1)))
	if !edited.Files[0].AtStart {
		t.Error("an edit did not bring in the image's file")
	}
}

func TestAddedContainersHaveTheirReadersProfileAndFitThePod(t *testing.T) {
	const (
		guaranteed = `{limits: {cpu: 200m, memory: 64Mi}, requests: {cpu: 200m, memory: 64Mi}}`
		small      = `{name: small, resources: {limits: {memory: 8Mi}}}`
		local      = `{seccompProfile: {type: Localhost, localhostProfile: p}}`
	)
	for name, test := range map[string]struct{ containers, resources, security string }{
		"best effort": {`{name: c}`, `{}`, `{}`},
		"guaranteed":  {`{name: c, resources: ` + guaranteed + `}`, guaranteed, `{}`},
		"the largest": {small + `, {name: c, resources: ` + guaranteed + `}`, guaranteed, `{}`},
		"a device":    {`{name: c, resources: {limits: {cpu: "1", example.org/gpu: "1"}}}`, `{limits: {cpu: "1"}}`, `{}`},
		"seccomp":     {`{name: c, securityContext: ` + local + `}`, `{}`, local},
	} {
		t.Run(name, func(t *testing.T) {
			pod := podJSON(t, `spec: {containers: [`+test.containers+`]}`)
			added := admit(t, pod, specs(t, ownedFile, imageFile)).Spec.InitContainers
			if len(added) < 2 {
				t.Fatalf("got the init containers %v", added)
			}
			for _, c := range added {
				diff := cmp.Diff(*parse[corev1.ResourceRequirements](t, test.resources), c.Resources) +
					cmp.Diff(parse[corev1.SecurityContext](t, test.security).SeccompProfile, c.SecurityContext.SeccompProfile)
				if diff != "" {
					t.Errorf("%s: %s", c.Name, diff)
				}
			}
		})
	}
}

func zuulConfigs(t *testing.T) *plan.Configs {
	t.Helper()
	return plan.NewConfigs(sidecar.Compile(parse[v1alpha1.ZuulTenantConfig](t, `
metadata: {name: zuul}
spec:
  selector: {matchLabels: {app: x}}
  container: c
  path: /data/main.yaml
  socket: /data/socket
  git: {url: "https://localhost/c"}`)))
}

func schedulerPod(t *testing.T, spec, resources string) []byte {
	t.Helper()
	return podJSON(t, fmt.Sprintf(`{metadata: {labels: {app: x}}, spec: {%s volumes: [{name: v, emptyDir: {}}], `+
		`containers: [{name: c, resources: %s, volumeMounts: [{name: v, mountPath: /data}]}]}}`, spec, resources))
}

func TestSidecarFitsThePod(t *testing.T) {
	for name, test := range map[string]struct{ spec, resources, want string }{
		"best effort": {``, `{}`, `{}`},
		"pod-level":   {`resources: {limits: {cpu: "2"}},`, `{requests: {cpu: 10m}}`, `{}`},
		"requests":    {``, `{requests: {cpu: 10m, memory: 4Gi}}`, `{requests: {cpu: 10m, memory: 128Mi}}`},
		"guaranteed": {
			``, `{limits: {cpu: "2", memory: 256Mi}, requests: {cpu: "2", memory: 256Mi}}`,
			`{limits: {cpu: 500m, memory: 256Mi}, requests: {cpu: 500m, memory: 256Mi}}`,
		},
		"a ratio": {``, `{limits: {cpu: "2"}, requests: {cpu: "1"}}`, `{limits: {cpu: 500m}, requests: {cpu: 250m}}`},
	} {
		t.Run(name, func(t *testing.T) {
			got := admit(t, schedulerPod(t, test.spec, test.resources), zuulConfigs(t)).Spec.InitContainers[0].Resources
			if diff := cmp.Diff(*parse[corev1.ResourceRequirements](t, test.want), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWindowsPodGetsNoLinuxContainer(t *testing.T) {
	const affinity = `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: ` +
		`[{matchExpressions: [{key: kubernetes.io/os, operator: In, values: [windows]}]}]}}},`
	for _, spec := range []string{`os: {name: windows},`, `nodeSelector: {kubernetes.io/os: windows},`, affinity} {
		pod := schedulerPod(t, spec, `{}`)
		for _, configs := range []*plan.Configs{specs(t, ownedFile), specs(t, imageFile), zuulConfigs(t)} {
			refusal := planFor(t, pod, configs).Findings.Refusal()
			if !strings.Contains(refusal, "needs a Linux container, and this is a Windows pod") {
				t.Errorf("%s got %q", spec, refusal)
			}
		}
		found := findings(t, pod, specs(t, `{selector: {}, files: {f: {path: /f}}, conf: {f: {override: x}}}`))
		if found != "" {
			t.Errorf("%s: a plain file got %q", spec, found)
		}
	}
}
