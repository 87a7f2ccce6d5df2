package controllers

import (
	"context"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/test/kube"
)

// fleet is some namespaces and a ClusterPodConfig. That selects the label fleet=NAME, and NAME is its name too.
type fleet struct {
	// space is the first of the namespaces.
	space
	spaces []space
	name   string
	// own is Inlay's namespace, and whole the cluster.
	own, whole kube.Space
}

// newFleet returns a fleet whose namespaces all have the label.
func newFleet(t *testing.T, namespaces int) *fleet {
	f := &fleet{space: newSerialSpace(t)}
	f.name = f.Name
	f.own = kube.Space{Cluster: cluster.Cluster, T: t, Name: kube.InlayNamespace}
	f.whole = kube.Space{Cluster: cluster.Cluster, T: t}
	f.add(f.space)
	for len(f.spaces) < namespaces {
		f.add(newSerialSpace(t))
	}
	t.Cleanup(func() {
		config := new(v1alpha1.ClusterPodConfig)
		config.Name = f.name
		f.Must(client.IgnoreNotFound(f.Client.Delete(context.WithoutCancel(t.Context()), config)))
	})
	return f
}

func (f *fleet) add(s space) {
	s.Label("fleet", f.name)
	f.spaces = append(f.spaces, s)
}

// config returns the fleet's config, which sets one option in every pod.
func (f *fleet) config(value string) string {
	selector := fmt.Sprintf("namespaceSelector: {matchLabels: {fleet: %s}},", f.name)
	return strings.Replace(namedConfig(f.name, "wide", value, "", selector), "PodConfig", "ClusterPodConfig", 1)
}

// shared writes the fleet's Secret in Inlay's namespace, and returns a value that refers to it.
func (f *fleet) shared(value string) string {
	f.own.Put(kube.Secret(f.name, "key", value, "other", "private"))
	return fmt.Sprintf("{secretKeyRef: {name: %s, key: key}}", f.name)
}

// start writes the config, and then that many Deployments in each namespace.
func (f *fleet) start(value string, each int) {
	f.T.Helper()
	f.whole.Put(f.config(value))
	for _, s := range f.spaces {
		s.Put(s.deployments(each))
	}
	f.await(fmt.Sprintf("Ready Applied %d/0/0", each*len(f.spaces)))
}

func (f *fleet) await(texts ...string) v1alpha1.PodConfigStatus {
	f.T.Helper()
	return f.whole.AwaitStatus(f.name, texts...)
}

// everStarted counts the pods of all the namespaces that have been started with a text in their file.
func (f *fleet) everStarted(text string) int {
	count := 0
	for _, s := range f.spaces {
		count += len(with(s.started(), text))
	}
	return count
}

// awaitMarks waits until the namespace has both Inlay's label and its annotation, or neither.
func (s space) awaitMarks(want bool) {
	s.T.Helper()
	kube.Eventually(s.T, func() error {
		var namespace corev1.Namespace
		s.Must(s.Get(s.Name, &namespace))
		label := namespace.Labels[v1alpha1.EnforcedLabel]
		annotation := namespace.Annotations[v1alpha1.SelectedByAnnotation]
		if (label != "") != want || (annotation != "") != want {
			return fmt.Errorf("the namespace has the label %q and the annotation %q", label, annotation)
		}
		return nil
	})
}

// tenant returns the namespace as it is for a user who may do anything in it, and nothing elsewhere.
func (s space) tenant() space {
	s.Put(`
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: ` + s.Name + `}]`)
	user, err := cluster.User(s.Name)
	s.Must(err)
	tenant := space{kube.Space{Cluster: user, T: s.T, Name: s.Name}}
	kube.Eventually(s.T, func() error { return tenant.Get("etc", new(corev1.Secret)) })
	return tenant
}
