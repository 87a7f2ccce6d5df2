package kubeconfig

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/inlay-k8s/inlay/internal/cli"
)

// Flags is kubectl's --kubeconfig, --context and -n flags.
type Flags struct {
	Kubeconfig string
	Context    string
	Namespace  string
}

// AddFlags adds the flags to a command.
func (c *Flags) AddFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&c.Kubeconfig, "kubeconfig", "",
		"kubeconfig `file` (default: $KUBECONFIG, ~/.kube/config, or the pod's service account)")
	flags.StringVar(&c.Context, "context", "", "`name` of the kubeconfig context to use")
	flags.StringVarP(&c.Namespace, "namespace", "n", "", "`name` of the namespace (default: the context's)")
	namespaces := c.Names(corev1.SchemeGroupVersion.WithResource("namespaces"), meta.RESTScopeRoot)
	cobra.CheckErr(errors.Join(
		cmd.RegisterFlagCompletionFunc("context", c.contexts),
		cmd.RegisterFlagCompletionFunc("namespace", namespaces),
	))
}

func (c *Flags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.Kubeconfig
	overrides := &clientcmd.ConfigOverrides{CurrentContext: c.Context}
	overrides.Context.Namespace = c.Namespace
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
}

// Config returns the connection and the namespace that kubectl would use with the same flags.
func (c *Flags) Config() (config *rest.Config, namespace string, err error) {
	loader := c.loader()
	config, err = loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured; set KUBECONFIG or pass --kubeconfig")
	}
	if err == nil {
		namespace, _, err = loader.Namespace()
	}
	if err != nil {
		return nil, "", fmt.Errorf("reading the kubeconfig: %w", err)
	}
	// The API server's priority and fairness does this job; client-go's own limit is five requests a second.
	config.QPS = -1
	config.UserAgent = "inlay/" + cli.Version()
	return config, namespace, nil
}
