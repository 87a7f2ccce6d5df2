package image

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
)

// Credential is a login for the repositories that its scope covers.
type Credential struct {
	scope string // a host, perhaps with wildcards, a port and a path
	login authn.AuthConfig
}

// Credentials returns the logins in a pull secret, the narrowest scope first.
func Credentials(secret *corev1.Secret) ([]Credential, error) {
	var config struct {
		Auths map[string]authn.AuthConfig `json:"auths"`
	}
	var err error
	if data, ok := secret.Data[corev1.DockerConfigJsonKey]; ok {
		err = json.Unmarshal(data, &config)
	} else {
		err = json.Unmarshal(secret.Data[corev1.DockerConfigKey], &config.Auths)
	}
	if err != nil {
		// The decoder's message may quote a password.
		return nil, errors.New("it does not hold a Docker config")
	}
	var credentials []Credential
	for _, scope := range slices.Backward(slices.Sorted(maps.Keys(config.Auths))) {
		credentials = append(credentials, Credential{scope, config.Auths[scope]})
	}
	return credentials, nil
}

// covers matches as the kubelet does: the same port, as many labels with a wildcard inside one only, and a path prefix.
func (c Credential) covers(repo name.Repository) bool {
	scope := strings.TrimPrefix(strings.TrimPrefix(c.scope, "https://"), "http://")
	registry, prefix, _ := strings.Cut(scope, "/")
	if version, rest, _ := strings.Cut(prefix, "/"); version == "v1" || version == "v2" {
		prefix = rest
	}
	wantHost, wantPort := splitPort(registry)
	host, port := splitPort(repo.RegistryStr())
	matched, _ := path.Match(strings.ReplaceAll(wantHost, ".", "/"), strings.ReplaceAll(host, ".", "/"))
	return matched && registry != "" && port == wantPort && strings.HasPrefix(repo.RepositoryStr(), prefix)
}
