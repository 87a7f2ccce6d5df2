package connect

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli/kubeconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/zuul/sidecar"
)

// Connection is a client for Inlay's kinds, the workloads' and unstructured objects, with the namespace to work in.
type Connection struct {
	client.Client
	Config    *rest.Config
	Namespace string
}

// ZuulTenantConfigs is the kind of config that adds the Zuul agent.
var ZuulTenantConfigs = inputs.KindOf(v1alpha1.ZuulTenantConfigKind, sidecar.Compile)

// Cache returns a cache that reads configs from the API server itself.
func (c *Connection) Cache(ctx context.Context) (*inputs.Cache, error) {
	return inputs.Connect(ctx, c.Client, []inputs.ConfigKind{inputs.PodConfigs, ZuulTenantConfigs})
}

// ToCluster opens the cluster that the flags name.
func ToCluster(ctx context.Context, cluster *kubeconfig.Flags) (*Connection, error) {
	config, namespace, err := cluster.Config()
	if err != nil {
		return nil, err
	}
	config.WarningHandlerWithContext = rest.NoWarnings{} // They would be about dry runs, or repeat a finding.
	requests, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	discovery := &http.Client{Transport: boundTransport{ctx, cmp.Or(requests.Transport, http.DefaultTransport)}}
	mapper, err := apiutil.NewDynamicRESTMapper(config, discovery)
	if err != nil {
		return nil, err
	}
	live, err := client.New(config, client.Options{Scheme: inputs.Scheme, HTTPClient: requests, Mapper: mapper})
	return &Connection{Client: live, Config: config, Namespace: namespace}, err
}

// ToInlay is ToCluster for a command that needs Inlay's resources.
func ToInlay(ctx context.Context, cluster *kubeconfig.Flags) (*Connection, error) {
	live, err := ToCluster(ctx, cluster)
	if err != nil {
		return nil, err
	}
	kind := v1alpha1.GroupVersion.WithKind(v1alpha1.PodConfigKind)
	_, err = live.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("the cluster at %s does not have Inlay; "+
			"install its chart, or choose another cluster with --context", live.Config.Host)
	}
	if err != nil {
		return nil, fmt.Errorf("reaching the cluster: %w", err)
	}
	return live, nil
}

// boundTransport lets Ctrl-C stop discovery, which takes no context and is the first thing to wait for a cluster.
type boundTransport struct {
	ctx  context.Context
	next http.RoundTripper
}

func (t boundTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(r.Context())
	context.AfterFunc(t.ctx, cancel)
	return t.next.RoundTrip(r.WithContext(ctx))
}
