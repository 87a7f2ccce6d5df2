package kubeconfig

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
)

// completionTimeout bounds how long the Tab key holds up a shell.
const completionTimeout = 3 * time.Second

// Names completes with the names of a resource's objects in the cluster. If it cannot list them, it offers nothing.
func (c *Flags) Names(resource schema.GroupVersionResource, scope meta.RESTScope) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		names, err := c.list(cmd.Context(), resource, scope)
		if err != nil {
			cobra.CompDebugln(err.Error(), false)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func (c *Flags) list(
	ctx context.Context,
	resource schema.GroupVersionResource,
	scope meta.RESTScope,
) ([]string, error) {
	config, namespace, err := c.Config()
	if err != nil {
		return nil, err
	}
	if scope.Name() == meta.RESTScopeNameRoot {
		namespace = metav1.NamespaceNone
	}
	config.Timeout = completionTimeout
	live, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	list, err := live.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	names := make([]string, len(list.Items))
	for i := range list.Items {
		names[i] = list.Items[i].Name
	}
	return names, nil
}

func (c *Flags) contexts(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	kubeconfig, _ := c.loader().RawConfig() // One that cannot be read has no contexts.
	return slices.Sorted(maps.Keys(kubeconfig.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

// FirstArg uses complete for a command's first argument, and offers nothing for the others.
func FirstArg(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}
