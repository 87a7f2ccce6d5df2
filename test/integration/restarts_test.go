package integration

import (
	"errors"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inlay-k8s/inlay/test/kube"
)

// statefulSet creates the StatefulSet db, and its pod db-0 as Kubernetes' controller would.
func (s podSpace) statefulSet(change ...func(*corev1.PodSpec)) {
	s.T.Helper()
	pod := s.appPod()
	for _, apply := range change {
		apply(&pod.Spec)
	}
	set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Spec: appsv1.StatefulSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: pod.Labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec},
	}}
	s.Create(set)
	pod.Name, pod.Labels = "db-0", labels.Merge(pod.Labels, labels.Set{appsv1.StatefulSetPodNameLabel: "db-0"})
	pod.OwnerReferences = append(pod.OwnerReferences, *metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet")))
	s.Create(pod)
}

func (s podSpace) rollouts() int64 {
	s.T.Helper()
	var set appsv1.StatefulSet
	s.Must(s.Get("db", &set))
	return set.Generation - 1
}

func (s podSpace) awaitRollout(config string) {
	s.T.Helper()
	s.AwaitStatus(config, "Reconciling RollingOut", "StatefulSet/db")
	kube.Eventually(s.T, func() error {
		if s.rollouts() != 1 {
			return errors.New("want one rollout")
		}
		return nil
	})
}

func (s podSpace) awaitHeld(config string, texts ...string) {
	s.T.Helper()
	if s.AwaitStatus(config, texts...); s.rollouts() != 0 {
		s.T.Error("the workload was restarted")
	}
}

func TestPodsAreNotRolledOntoAFileWhoseBaseHasGone(t *testing.T) {
	t.Parallel()
	for want, mount := range map[string]corev1.VolumeMount{
		`that has no file "app.conf"`:          {Name: "etc", MountPath: appConf, SubPath: "app.conf"},
		"the base of " + appConf + " has gone": {Name: "etc", MountPath: "/etc/app"},
	} {
		s := newPodSpace(t)
		s.Put(kube.PodConfig("app", debugOn))
		s.statefulSet(func(spec *corev1.PodSpec) { spec.Containers[0].VolumeMounts[0] = mount })
		s.Put(kube.Secret("etc", "renamed.conf", appBase))
		s.awaitHeld("app", "Stalled", want)
	}
}

func TestMountsAndVariablesFollowTheirSecrets(t *testing.T) {
	t.Parallel()
	for _, spec := range []string{
		`env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: k}}}]`,
		`mounts: [{name: m, mountPath: /m, subPath: k, volume: {secret: {secretName: db}}}]`,
	} {
		s := newPodSpace(t)
		const missing = `Secret "db" does not exist`
		s.Holds(s.Put(kube.PodConfig("app", "selector: {}, "+spec)), missing)
		s.Put(kube.Secret("db", "k", "one"))
		s.statefulSet()
		s.refuses(kube.PodConfig("typo", `selector: {}, mounts: [{name: ca, mountPath: /ca, volume: {configMap: {name: typo}}}]`), `mounts[ca]: ConfigMap "typo" does not exist`)

		s.Put(kube.Secret("db", "k", "one", "unrelated", "x") + kube.PodConfig("app", "selector: {}, onChange: Restart, "+spec))
		s.awaitHeld("app", "Ready Applied 1/0/0")
		s.Put(kube.Secret("db", "k", "two"))
		s.awaitRollout("app")
	}
}

func TestNoPodIsGivenUpForOneThatCouldNotStart(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.Secret("db", "k", "one") + kube.PodConfig("app", `selector: {}, env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: k}}}]`))
	s.statefulSet()
	s.Delete("db", &corev1.Secret{})
	s.awaitHeld("app", "Stalled MissingInput 0/1/0")
}

func TestNoRolloutStartsWhileItsRevisionCannotBeStored(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.statefulSet()
	one := corev1.ResourceList{corev1.ResourceSecrets: resource.MustParse("1")}
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "quota"}, Spec: corev1.ResourceQuotaSpec{Hard: one}}
	s.Create(quota)
	quota.Status = corev1.ResourceQuotaStatus{Hard: one, Used: one}
	s.Must(s.Client.Status().Update(t.Context(), quota))
	s.Put(kube.PodConfig("app", debugOn))
	s.awaitHeld("app", "Stalled PodsBehind", "exceeded quota")
}

func TestOnlyLabelsThatANewPodWouldHaveCauseARestart(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn) + kube.PodConfig("primary", `selector: {matchLabels: {role: primary}}, env: [{name: A, value: b}]`))
	s.statefulSet()
	s.Patch("db-0", &corev1.Pod{}, `{"metadata":{"labels":{"role":"primary"}}}`)
	s.awaitHeld("primary", "Stalled PodsBehind", "labels were changed after they were created")

	s.Put(kube.PodConfig("first", fmt.Sprintf(`selector: {matchLabels: {%s: db-0}}, env: [{name: B, value: b}]`, appsv1.StatefulSetPodNameLabel)))
	s.awaitRollout("first")
}

func TestConfigThatGivesAPodNothingHasNoSayInItsRestart(t *testing.T) {
	t.Parallel()
	const nothing = `selector: {}, env: [{name: A, value: b, containers: [elsewhere]}], `
	withPassword := appSpec + `conf: {app: {default: {password: {secretKeyRef: {name: db, key: k}}}}}, `
	for own, other := range map[string]string{"Restart": "None", "None": "Restart"} {
		s := newPodSpace(t)
		s.Put(kube.Secret("db", "k", "one") + kube.PodConfig("app", withPassword+"onChange: "+own))
		s.statefulSet()
		s.Put(kube.PodConfig("other", nothing+"onChange: "+other) + kube.Secret("db", "k", "two"))
		if own == "Restart" {
			s.awaitRollout("app")
		} else {
			s.awaitHeld("app", "Ready NotRestarted 0/1/0")
		}
		s.AwaitStatus("other", "Ready Applied 1/0/0")
	}
}

func TestPodsThatARolloutIsReplacingBlockNoEdit(t *testing.T) {
	t.Parallel()
	s := newPodSpace(t)
	s.Put(kube.PodConfig("app", debugOn) + kube.Secret("etc2", "app.conf", appBase))
	s.deployment("app")
	s.Patch("app", &appsv1.Deployment{}, `{"spec":{"template":{"spec":{"volumes":[{"name":"etc","secret":{"secretName":"etc2"}}]}}}}`)
	s.Delete("etc", &corev1.Secret{})
	s.Put(kube.PodConfig("app", appSpec+`conf: {app: {default: {debug: false}}}`))
	s.AwaitStatus("app", "Reconciling RollingOut")
}
