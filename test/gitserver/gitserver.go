package gitserver

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inlay-k8s/inlay/test/shareddata"
)

// Password is the one that HTTPS asks for.
const Password = "s3cret-g1t-passw0rd"

// Repo is a repository whose default branch is "trunk".
type Repo struct {
	// Dir is its working tree.
	Dir string
	// Down makes HTTPS answer 503.
	Down atomic.Bool
	// NeedsMultiACK makes HTTPS refuse a fetch that does not ask for multi_ack, as Azure DevOps does.
	NeedsMultiACK atomic.Bool

	t testing.TB
}

// New returns an empty repository.
func New(t testing.TB) *Repo {
	r := &Repo{Dir: filepath.Join(t.TempDir(), "config"), t: t}
	r.check(os.Mkdir(r.Dir, 0o755))
	r.Git("init", "--initial-branch=trunk")
	return r
}

func (r *Repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *Repo) run(program string, args ...string) string {
	r.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = r.Dir, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Git runs git in the repository and returns its output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.run("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.org"}, args...)...)
}

// Commit writes the files, commits the working tree, and returns the commit's ID.
func (r *Repo) Commit(files map[string]string) string {
	r.t.Helper()
	for name, content := range files {
		path := filepath.Join(r.Dir, name)
		r.check(os.MkdirAll(filepath.Dir(path), 0o755))
		r.check(os.WriteFile(path, []byte(content), 0o644))
	}
	r.Git("add", "--all")
	r.Git("commit", "--allow-empty", "--message=change")
	return r.Git("rev-parse", "HEAD")
}

// HTTPS serves the repository on an IP address, and returns its URL and the keys of a Secret that reads it.
func (r *Repo) HTTPS(ip string) (url string, credentials map[string][]byte) {
	r.t.Helper()
	public, key, err := ed25519.GenerateKey(nil)
	r.check(err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(ip)}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, key)
	r.check(err)
	listener, err := net.Listen("tcp", net.JoinHostPort(ip, "0"))
	r.check(err)
	backend := &cgi.Handler{
		Path:   filepath.Join(r.Git("--exec-path"), "git-http-backend"),
		Env:    []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.Dir), "GIT_HTTP_EXPORT_ALL=1"},
		Stderr: io.Discard,
	}
	server := &httptest.Server{
		Listener: listener,
		TLS:      &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}},
		Config: &http.Server{
			ErrorLog: log.New(io.Discard, "", 0),
			Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				switch user, password, _ := req.BasicAuth(); {
				case r.Down.Load():
					http.Error(w, "down", http.StatusServiceUnavailable)
				case r.NeedsMultiACK.Load() && req.Method == http.MethodPost && !asksForMultiACK(req):
					http.Error(w, "clients must support multi-ack", http.StatusBadRequest)
				case user == "zuul" && password == Password, req.Header.Get("Authorization") == "Bearer "+Password:
					backend.ServeHTTP(w, req)
				default:
					http.Error(w, "wrong password "+password, http.StatusUnauthorized)
				}
			}),
		},
	}
	server.StartTLS()
	r.t.Cleanup(server.Close)
	return server.URL + "/config", map[string][]byte{
		"username": []byte("zuul"),
		"password": []byte(Password),
		"ca.crt":   pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
	}
}

// asksForMultiACK leaves the request's body to be read again.
func asksForMultiACK(req *http.Request) bool {
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte(" multi_ack"))
}

// SSH does the same over SSH. The server has two host keys, and known_hosts has the one that clients like less.
func (r *Repo) SSH(ip string) (url string, credentials map[string][]byte) {
	r.t.Helper()
	const sshd = "/usr/sbin/sshd"
	if _, err := os.Stat(sshd); err != nil {
		shareddata.Skip(r.t, "needs OpenSSH's server: "+err.Error())
	}
	if os.Getuid() == 0 {
		r.check(os.MkdirAll("/run/sshd", 0o755)) // its privilege separation needs this
	}
	me, err := user.Current()
	if err != nil || me.Username == "nobody" {
		shareddata.Skip(r.t, "needs an account that sshd lets log in")
	}
	dir := r.t.TempDir()
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		r.check(err)
		return data
	}
	for name, kind := range map[string]string{"client": "ed25519", "host": "ed25519", "other-host": "ecdsa"} {
		r.run("ssh-keygen", "-q", "-t", kind, "-N", "", "-f", filepath.Join(dir, name))
	}
	config := filepath.Join(dir, "sshd_config")
	r.check(os.WriteFile(config, fmt.Appendf(nil, `HostKey %[1]s/host
HostKey %[1]s/other-host
AuthorizedKeysFile %[1]s/client.pub
AuthenticationMethods publickey
ForceCommand git-upload-pack %[2]s
DisableForwarding yes
StrictModes no
`, dir, r.Dir), 0o600))

	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(ip)})
	r.check(err)
	var serving sync.WaitGroup
	r.t.Cleanup(func() { listener.Close(); serving.Wait() })
	serving.Go(func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			socket, _ := conn.File()
			conn.Close()
			cmd := exec.CommandContext(r.t.Context(), sshd, "-i", "-f", config)
			cmd.Stdin, cmd.Stdout = socket, socket
			serving.Go(func() {
				defer socket.Close()
				_ = cmd.Run() // it fails for each client that it refuses
			})
		}
	})
	port := listener.Addr().(*net.TCPAddr).Port
	return fmt.Sprintf("ssh://%s@%s%s", me.Username, listener.Addr(), r.Dir), map[string][]byte{
		"identity":    read("client"),
		"known_hosts": fmt.Appendf(nil, "[%s]:%d %s", ip, port, read("host.pub")),
	}
}
