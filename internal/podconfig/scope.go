package podconfig

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Scope is the namespaces in which an installation works.
type Scope struct {
	// Own is Inlay's own namespace, or empty outside a cluster.
	Own string
	// Only lists the namespaces to work in. Empty means all.
	Only []string
}

// Excludes says why Inlay leaves a namespace's pods alone, or is empty if it does not.
func (s *Scope) Excludes(namespace string) string {
	switch {
	case namespace == metav1.NamespaceSystem || namespace == s.Own:
		return fmt.Sprintf(
			"pods in %s are never sent to Inlay, so that the cluster and Inlay can always start",
			namespace,
		)
	case len(s.Only) > 0 && !slices.Contains(s.Only, namespace):
		return fmt.Sprintf("namespace %s is not in the chart's namespaces list", namespace)
	}
	return ""
}
