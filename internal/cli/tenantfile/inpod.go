package tenantfile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/agentapi"
	"github.com/inlay-k8s/inlay/internal/zuul/gitrepo"
	"github.com/inlay-k8s/inlay/internal/zuul/source"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

// GenerateInPod generates the tenant file from the spec and the git credentials that the agent's container has.
// An empty ref means spec.git.ref.
func GenerateInPod(ctx context.Context, ref string) (*tenants.File, error) {
	var spec v1alpha1.ZuulTenantConfigSpec
	if err := json.Unmarshal([]byte(os.Getenv(agentapi.SpecEnv)), &spec); err != nil {
		return nil, fmt.Errorf("$%s: %w", agentapi.SpecEnv, err)
	}
	credentials := readMountedSecret(agentapi.CredentialsDir)
	repo, err := source.Fetch(ctx, spec, credentials, ref)
	if err != nil {
		return nil, err
	}
	file, err := tenants.Generate(ctx, repo, source.Options(spec, credentials))
	if err != nil {
		return nil, fmt.Errorf("commit %s:\n%w", repo.Commit, err)
	}
	return file, nil
}

// readMountedSecret returns no keys if nothing is mounted at dir.
func readMountedSecret(dir string) gitrepo.Credentials {
	credentials := gitrepo.Credentials{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		value, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			continue // the kubelet's own entries are directories
		}
		credentials[entry.Name()] = value
	}
	return credentials
}
