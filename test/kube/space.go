package kube

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// Space is one test's namespace. Its methods fail the test on any error that they do not return.
type Space struct {
	*Cluster
	T    testing.TB
	Name string
}

// Must fails the test unless err is nil.
func (s Space) Must(err error) {
	s.T.Helper()
	if err != nil {
		s.T.Fatal(err)
	}
}

// Refused fails the test unless err holds all the given texts.
func (s Space) Refused(err error, texts ...string) {
	s.T.Helper()
	if err == nil {
		s.T.Fatalf("want an error with %q, got none", texts)
	}
	s.Holds(err.Error(), texts...)
}

// Holds fails the test unless got holds all the given texts.
func (s Space) Holds(got string, texts ...string) {
	s.T.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			s.T.Fatalf("want %q in:\n%s", text, got)
		}
	}
}

// Create creates an object here.
func (s Space) Create(object client.Object) {
	s.T.Helper()
	object.SetNamespace(s.Name)
	s.Must(s.Client.Create(s.T.Context(), object))
}

// Get reads the named object.
func (s Space) Get(name string, into client.Object) error {
	return s.Client.Get(s.T.Context(), client.ObjectKey{Namespace: s.Name, Name: name}, into)
}

// Delete deletes the named object, given an empty one of its kind.
func (s Space) Delete(name string, object client.Object) {
	s.T.Helper()
	object.SetNamespace(s.Name)
	object.SetName(name)
	s.Must(s.Client.Delete(s.T.Context(), object))
}

// Patch merges JSON into the named object, given an empty one of its kind.
func (s Space) Patch(name string, object client.Object, patch string) {
	s.T.Helper()
	object.SetNamespace(s.Name)
	object.SetName(name)
	s.Must(s.Client.Patch(s.T.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

// Write applies manifests here, and returns the warnings.
func (s Space) Write(manifests string, options ...client.ApplyOption) (warnings string, err error) {
	var all []string
	err = s.Apply(WithWarnings(s.T.Context(), &all), s.Name, manifests, options...)
	return strings.Join(all, "\n"), err
}

// Put is Write for what must be accepted.
func (s Space) Put(manifests string) (warnings string) {
	s.T.Helper()
	warnings, err := s.Write(manifests)
	s.Must(err)
	return warnings
}

// Label sets a label on the namespace.
func (s Space) Label(key, value string) {
	s.T.Helper()
	s.Patch(s.Name, &corev1.Namespace{}, fmt.Sprintf(`{"metadata":{"labels":{%q:%q}}}`, key, value))
}

// Forbid has the cluster refuse the requests for a resource in this namespace that a CEL expression is true of.
func (s Space) Forbid(group, resource, expression string) (allow func()) {
	s.T.Helper()
	s.Must(s.Apply(s.T.Context(), "", fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: ["%[2]s"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [%[3]s]}]
  validations: [{expression: "!(%[4]s)", messageExpression: "'the policy forbids ' + request.name"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`, s.Name, group, resource, expression)))
	time.Sleep(3 * time.Second) // The API server compiles its policies once a second.
	return func() { s.Delete(s.Name, new(admissionv1.ValidatingAdmissionPolicyBinding)) }
}

// AwaitStatus waits until a PodConfig's status is for its latest spec and holds all the given texts
// when written as "Stalled PodsBehind 1/0/2 message": the condition that is true, its reason, and
// the current, stale and missed pods. In a space with no name it is a ClusterPodConfig's.
func (s Space) AwaitStatus(name string, texts ...string) v1alpha1.PodConfigStatus {
	s.T.Helper()
	var status v1alpha1.PodConfigStatus
	Eventually(s.T, func() error {
		var pc v1alpha1.AnyPodConfig = new(v1alpha1.PodConfig)
		if s.Name == "" {
			pc = new(v1alpha1.ClusterPodConfig)
		}
		err := s.Get(name, pc)
		status = *pc.CommonStatus()
		if err != nil || status.ObservedGeneration != pc.GetGeneration() {
			return fmt.Errorf("PodConfig %s has no status for generation %d: %w", name, pc.GetGeneration(), err)
		}
		var summary strings.Builder
		for _, c := range status.Conditions {
			if n := status.Pods; c.Status == "True" {
				fmt.Fprintf(&summary, "%s %s %d/%d/%d %s\n", c.Type, c.Reason, n.Current, n.Stale, n.Missed, c.Message)
			}
		}
		for _, text := range texts {
			if !strings.Contains(summary.String(), text) {
				return fmt.Errorf("PodConfig %s: want %q in: %s", name, text, &summary)
			}
		}
		return nil
	})
	return status
}

// PodConfig returns the manifest of a PodConfig, given the members of its spec in YAML's flow style.
func PodConfig(name, spec string) string {
	return fmt.Sprintf(
		"---\napiVersion: inlay.dev/v1alpha1\nkind: PodConfig\nmetadata: {name: %s}\nspec: {%s}\n", name,
		strings.ReplaceAll(spec, "\t", " "))
}

// Secret returns the manifest of a Secret with the given keys and values, in turn.
func Secret(name string, pairs ...string) string {
	var data []string
	for i := 0; i < len(pairs); i += 2 {
		data = append(data, fmt.Sprintf("%q: %q", pairs[i], base64.StdEncoding.EncodeToString([]byte(pairs[i+1]))))
	}
	return fmt.Sprintf("---\napiVersion: v1\nkind: Secret\nmetadata: {name: %s}\ndata: {%s}\n", name,
		strings.Join(data, ", "))
}

// Restricted returns a container's security context for the restricted Pod Security level.
func Restricted(uid int64) *corev1.SecurityContext {
	return &corev1.SecurityContext{
		RunAsUser: &uid, RunAsGroup: &uid, RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false),
		Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
}
