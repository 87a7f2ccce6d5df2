package gitrepo

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"

	"github.com/inlay-k8s/inlay/internal/text"
)

// Credentials are the keys of a git Secret, named as Flux and Kubernetes' own Secret types name them.
type Credentials map[string][]byte

// get returns a key's value without the byte-order mark or line end that an editor or echo leaves.
func (c Credentials) get(key string) string {
	return strings.TrimRight(string(text.Decode(c[key])), "\r\n")
}

// Remote is a repository and the means to read it.
type Remote struct {
	URL string
	// Credentials may be nil. SSH then uses the user's ssh-agent and known_hosts.
	Credentials Credentials
}

// Sibling returns the remote at url. It has r's credentials only if it is on r's server.
func (r Remote) Sibling(url string) Remote {
	ours, err1 := transport.NewEndpoint(r.URL)
	theirs, err2 := transport.NewEndpoint(url)
	parsed := err1 == nil && err2 == nil
	if parsed && ours.Protocol == theirs.Protocol && ours.Host == theirs.Host && ours.Port == theirs.Port {
		return Remote{URL: url, Credentials: r.Credentials}
	}
	return Remote{URL: url, Credentials: Credentials{"ca.crt": r.Credentials["ca.crt"]}}
}

func (r Remote) endpoint() (*transport.Endpoint, transport.AuthMethod, error) {
	ep, err := transport.NewEndpoint(r.URL)
	if err != nil {
		return nil, nil, errors.New("not a git address") // err would repeat it, password and all
	}
	var auth transport.AuthMethod
	switch ep.Protocol {
	case "https", "http", "git":
		ep.CaBundle = r.Credentials["ca.crt"]
		auth = httpAuth(ep, r.Credentials)
		// go-git prints the endpoint in its errors.
		ep.User, ep.Password = "", ""
		if auth != nil && ep.Protocol != "https" {
			err = errors.New("credentials are sent only over HTTPS and SSH; change the address, or remove them")
		}
	case "ssh":
		ep.Password = ""
		auth, err = sshAuth(ep, r.Credentials)
	default:
		err = errors.New("not an HTTPS or SSH address")
	}
	return ep, auth, err
}

func httpAuth(ep *transport.Endpoint, c Credentials) transport.AuthMethod {
	token := strings.TrimPrefix(c.get("bearerToken"), "Bearer ")
	if token != "" {
		return &githttp.TokenAuth{Token: token}
	}
	password := cmp.Or(c.get("password"), ep.Password)
	if password != "" || ep.User != "" {
		return &githttp.BasicAuth{Username: cmp.Or(c.get("username"), ep.User, "git"), Password: password}
	}
	return nil
}

func sshAuth(ep *transport.Endpoint, c Credentials) (transport.AuthMethod, error) {
	if c == nil {
		return nil, nil
	}
	key := cmp.Or(c.get("identity"), c.get("ssh-privatekey"))
	if key == "" {
		return nil, errors.New("the git Secret has no key identity; put the SSH private key there")
	}
	if len(c["known_hosts"]) == 0 {
		return nil, fmt.Errorf("the git Secret has no key known_hosts, so the server cannot be checked; "+
			"put the output of ssh-keyscan -p %d %s there", cmp.Or(ep.Port, 22), ep.Host)
	}
	auth, err := gitssh.NewPublicKeys(cmp.Or(ep.User, c.get("username"), "git"), []byte(key), c.get("password"))
	if err != nil {
		return nil, fmt.Errorf("the git Secret's private key: %w", err)
	}

	// The library reads host keys only from a file. They are not secret.
	file, err := os.CreateTemp("", "known_hosts")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(text.Decode(c["known_hosts"]))
	err = errors.Join(err, file.Close())
	if err != nil {
		return nil, err
	}
	hosts, err := gitssh.NewKnownHostsDb(file.Name())
	if err != nil {
		return nil, fmt.Errorf("the git Secret's known_hosts: %w", err)
	}
	auth.HostKeyCallback = hosts.HostKeyCallback()
	// Without this the server may offer a key of another type than the known one, and be refused.
	address := net.JoinHostPort(strings.Trim(ep.Host, "[]"), strconv.Itoa(cmp.Or(ep.Port, 22)))
	auth.HostKeyAlgorithms = hosts.HostKeyAlgorithms(address)
	return auth, nil
}
