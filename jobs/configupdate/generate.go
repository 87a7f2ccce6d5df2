package configupdate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/text"
	"github.com/inlay-k8s/inlay/internal/zuul/gitrepo"
	"github.com/inlay-k8s/inlay/internal/zuul/source"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
	"github.com/inlay-k8s/inlay/internal/zuul/zuulweb"
)

// tenantFile is a parsed tenant file and the digest of its content.
type tenantFile struct {
	parsed *tenants.File
	digest string
}

// generator fetches the config repository and generates its tenant file.
type generator struct {
	spec        v1alpha1.ZuulTenantConfigSpec
	credentials gitrepo.Credentials
	// web is nil without spec.webURL.
	web *zuulweb.Client
	log *logger
}

func (g *generator) fetch(ctx context.Context, ref string) (*gitrepo.Checkout, error) {
	repo, err := source.Fetch(ctx, g.spec, g.credentials, ref)
	if err != nil {
		return nil, err
	}
	g.log.infof("fetched commit %s", short(repo.Commit))
	return repo, nil
}

func (g *generator) generate(ctx context.Context, repo *gitrepo.Checkout) (*tenantFile, error) {
	options := source.Options(g.spec, g.credentials)
	options.Connections = g.connections(ctx)
	file, err := tenants.Generate(ctx, repo, options)
	if _, invalid := errors.AsType[tenants.Findings](err); invalid {
		return nil, refusal(repo.Commit, err)
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range file.Warnings {
		g.log.warnf("%s", warning)
	}
	g.log.infof("generated and checked the tenant file: %s", file.Summary())
	return &tenantFile{file, agentapi.Digest(file.Data)}, nil
}

// connections returns nil if they are not known.
// Zuul refuses an unknown connection before it stores the file, so a run is safe without them.
func (g *generator) connections(ctx context.Context) []string {
	if g.web == nil {
		return nil
	}
	names, err := g.web.Connections(ctx)
	if err != nil {
		g.log.warnf("connections are not checked, because zuul-web did not list them: %v", err)
	}
	return names
}

func readGitCredentials(
	ctx context.Context, secrets corev1client.SecretInterface, git v1alpha1.GitSource,
) (gitrepo.Credentials, error) {
	if git.SecretRef == nil {
		return nil, nil
	}
	secret, err := secrets.Get(ctx, git.SecretRef.Name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("spec.git.secretRef: %w", err)
	}
	return secret.Data, nil
}

// newWebClient returns nil without spec.webURL.
func newWebClient(
	ctx context.Context, secrets corev1client.SecretInterface, spec v1alpha1.ZuulTenantConfigSpec,
) (*zuulweb.Client, error) {
	if spec.WebURL == "" {
		return nil, nil
	}
	if spec.WebSecretRef == nil {
		return &zuulweb.Client{URL: spec.WebURL}, nil
	}
	name := spec.WebSecretRef.Name
	secret, err := secrets.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("spec.webSecretRef: %w", err)
	}
	token := strings.TrimSpace(string(text.Decode(secret.Data["token"])))
	if token == "" {
		return nil, fmt.Errorf("spec.webSecretRef: Secret %s has no key token; put zuul-web's bearer token there", name)
	}
	return &zuulweb.Client{URL: spec.WebURL, Token: token}, nil
}
