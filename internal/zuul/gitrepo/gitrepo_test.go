package gitrepo_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/inlay-k8s/inlay/internal/zuul/gitrepo"
	"github.com/inlay-k8s/inlay/test/gitserver"
)

const loopback = "127.0.0.1"

func remote(url string, credentials map[string][]byte) gitrepo.Remote {
	return gitrepo.Remote{URL: url, Credentials: credentials}
}

func fetch(t *testing.T, r gitrepo.Remote, ref string) *gitrepo.Checkout {
	t.Helper()
	checkout, err := gitrepo.Fetch(t.Context(), r, ref)
	if err != nil {
		t.Fatal(err)
	}
	return checkout
}

func TestFetchRefs(t *testing.T) {
	t.Parallel()
	repo := gitserver.New(t)
	first := repo.Commit(map[string]string{"file": "first"})
	var middle string
	for range 25 {
		middle = repo.Commit(nil)
	}
	repo.Git("tag", "--annotate", "--message=release", "v1")
	repo.Git("branch", "stable/1")
	unnamed := repo.Commit(nil)
	head := repo.Commit(map[string]string{"file": "head"})

	for protocol, r := range map[string]gitrepo.Remote{
		"https": remote(repo.HTTPS(loopback)),
		"ssh":   remote(repo.SSH(loopback)),
	} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			for ref, want := range map[string]string{
				"": head, "stable/1": middle, "refs/tags/v1": middle, "v1": middle, unnamed: unnamed, first[:9]: first,
			} {
				if got := fetch(t, r, ref).Commit; got != want {
					t.Errorf("ref %q is commit %s, want %s", ref, got, want)
				}
			}
			if content, err := fs.ReadFile(fetch(t, r, first), "file"); string(content) != "first" {
				t.Errorf("the first commit's file reads %q, %v", content, err)
			}
			for ref, want := range map[string]string{
				"trunc":                 `did you mean "trunk"?`,
				strings.Repeat("a", 40): "no branch or tag of the repository holds",
			} {
				if _, err := gitrepo.Fetch(t.Context(), r, ref); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("ref %q gave %v, want %q", ref, err, want)
				}
			}
		})
	}

	t.Run("order", func(t *testing.T) {
		r := remote(repo.HTTPS(loopback))
		for _, c := range []struct {
			commit, other string
			want          bool
		}{
			{first, head, true}, {"v1", head, true}, {head, first, false}, {head, middle, false}, {head, head, false},
			{head, strings.Repeat("a", 40), false},
		} {
			if got, err := fetch(t, r, c.commit).Precedes(t.Context(), c.other); got != c.want || err != nil {
				t.Errorf("does %s precede %s? %t, %v", c.commit, c.other, got, err)
			}
		}
		if got := fetch(t, r, "").Ancestors(2); !slices.Equal(got, []string{unnamed, middle}) {
			t.Errorf("the ancestors are %v", got)
		}
	})
}

func TestServerThatNeedsMultiACK(t *testing.T) {
	t.Parallel()
	repo := gitserver.New(t)
	repo.NeedsMultiACK.Store(true)
	want := repo.Commit(nil)
	if got := fetch(t, remote(repo.HTTPS(loopback)), "").Commit; got != want {
		t.Errorf("got commit %s, want %s", got, want)
	}
}

func TestMessagesSince(t *testing.T) {
	t.Parallel()
	repo := gitserver.New(t)
	commit := func(message string) string {
		repo.Git("commit", "--allow-empty", "--message="+message)
		return repo.Git("rev-parse", "HEAD")
	}
	// A shallow fetch reaches the first commit through the side branch, and not through the trunk.
	commit("old")
	repo.Git("switch", "--create", "side")
	commit("side")
	repo.Git("switch", "trunk")
	var base string
	for range 25 {
		base = commit("filler")
	}
	commit("new")
	repo.Git("merge", "--message=merge", "side")
	checkout := fetch(t, remote(repo.HTTPS(loopback)), "")

	check := func(messages []string, err error, want string) {
		t.Helper()
		slices.Sort(messages)
		if got := strings.Join(strings.Fields(strings.Join(messages, " ")), " "); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	for since, want := range map[string]string{base: "merge new side", "": "merge side", checkout.Commit: ""} {
		messages, err := checkout.MessagesSince(t.Context(), since)
		check(messages, err, want)
		messages, err = gitrepo.LocalMessages(repo.Dir, since)
		check(messages, err, want)
	}
	messages, err := checkout.MessagesSince(t.Context(), strings.Repeat("a", 40))
	check(messages, err, "merge side")

	worktree := filepath.Join(t.TempDir(), "worktree")
	repo.Git("worktree", "add", worktree, "side")
	messages, err = gitrepo.LocalMessages(worktree, "trunk~1")
	check(messages, err, "side")
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	repo := gitserver.New(t)
	repo.Commit(nil)
	https, ssh, stranger := remote(repo.HTTPS(loopback)), remote(repo.SSH(loopback)), remote(repo.SSH(loopback))
	with := func(r gitrepo.Remote, pairs ...string) gitrepo.Remote {
		r.Credentials = maps.Clone(r.Credentials)
		for pair := range slices.Chunk(pairs, 2) {
			r.Credentials[pair[0]] = []byte(pair[1])
		}
		return r
	}
	windows := func(key string) string {
		return "\ufeff" + strings.ReplaceAll(string(ssh.Credentials[key]), "\n", "\r\n")
	}
	host, _, _ := bytes.Cut(ssh.Credentials["known_hosts"], []byte(" "))
	_, strangersKey, _ := bytes.Cut(stranger.Credentials["known_hosts"], []byte(" "))

	withPassword := strings.Replace(https.URL, "//", "//zuul:"+gitserver.Password+"x@", 1)
	for name, c := range map[string]struct {
		remote gitrepo.Remote
		want   string
	}{
		"password with a newline": {with(https, "password", gitserver.Password+"\n"), ""},
		"token":                   {with(https, "password", "", "bearerToken", gitserver.Password), ""},
		"token with its scheme":   {with(https, "password", "", "bearerToken", "Bearer "+gitserver.Password), ""},
		"saved on Windows":        {with(ssh, "identity", windows("identity"), "known_hosts", windows("known_hosts")), ""},
		"Kubernetes' key name":    {with(ssh, "identity", "", "ssh-privatekey", string(ssh.Credentials["identity"])), ""},
		"wrong password": {
			with(https, "password", gitserver.Password+"x"),
			"authentication required; check the Secret",
		},
		"password in the address": {
			with(remote(withPassword, https.Credentials), "password", ""),
			"authentication required",
		},
		"unknown CA": {with(https, "ca.crt", ""), "as ca.crt"},
		"password over HTTP": {
			remote(strings.Replace(https.URL, "https", "http", 1), https.Credentials),
			"sent only over HTTPS and SSH",
		},
		"no known_hosts": {with(ssh, "known_hosts", ""), "has no key known_hosts"},
		"unknown host": {
			with(ssh, "known_hosts", string(stranger.Credentials["known_hosts"])),
			"no host key for this server",
		},
		"changed host key": {
			with(ssh, "known_hosts", string(host)+" "+string(strangersKey)),
			"is not the one in known_hosts",
		},
		"wrong key": {
			with(ssh, "identity", string(stranger.Credentials["identity"])),
			"unable to authenticate",
		},
		"local path": {remote(repo.Dir, nil), "not an HTTPS or SSH address"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := gitrepo.Fetch(t.Context(), c.remote, "")
			got := fmt.Sprint(err)
			if (err == nil) != (c.want == "") || !strings.Contains(got, c.want) ||
				strings.Contains(got, gitserver.Password) {
				t.Errorf("got %v, want %q and no password", err, c.want)
			}
		})
	}
}

func TestSiblingGetsCredentialsOnlyOnTheSameServer(t *testing.T) {
	home := remote("https://review.example.org/config", map[string][]byte{"password": []byte("p")})
	for url, want := range map[string]bool{
		"https://review.example.org/other":      true,
		"https://review.example.org:8443/other": false,
		"http://review.example.org/other":       false,
		"https://tenant.example.org/config":     false,
	} {
		if got := home.Sibling(url).Credentials["password"] != nil; got != want {
			t.Errorf("does %s get the password? %t", url, got)
		}
	}
}

func TestFetchEndsWithItsContext(t *testing.T) {
	t.Parallel()
	_, credentials := gitserver.New(t).SSH(loopback)
	mute, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		t.Fatal(err)
	}
	defer mute.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	silent := remote("ssh://git@"+mute.Addr().String()+"/config", credentials)
	if _, err := gitrepo.Fetch(ctx, silent, ""); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestLinksStayInside(t *testing.T) {
	t.Parallel()
	repo := gitserver.New(t)
	link := func(links map[string]string) {
		for name, target := range links {
			if err := os.Symlink(target, filepath.Join(repo.Dir, name)); err != nil {
				t.Fatal(err)
			}
		}
		repo.Commit(nil)
	}
	repo.Commit(map[string]string{"shared/deep/a.yaml": "a", "shared/b.yaml": "b", "zuul/README": "", "shared.txt": "c"})
	link(map[string]string{"zuul/a.yaml": "../shared/deep/a.yaml", "zuul/b.yaml": "../shared/./b.yaml"})
	r := remote(repo.HTTPS(loopback))
	if err := fstest.TestFS(fetch(t, r, ""), "zuul/a.yaml", "shared/deep/a.yaml", "shared.txt"); err != nil {
		t.Error(err)
	}

	outside := filepath.Join(filepath.Dir(repo.Dir), "outside")
	if err := os.WriteFile(outside, []byte("private"), 0o600); err != nil {
		t.Fatal(err)
	}
	link(map[string]string{
		"deep": "shared/deep", "physical": "deep/../b.yaml", "dangling": "nothing", "loop": "loop",
		"absolute": outside, "zuul/up": "../../outside", "back": "../config/shared.txt", "top": "..",
	})
	onDisk, err := gitrepo.Head(t.Context(), remote(repo.Dir, nil))
	if err != nil {
		t.Fatal(err)
	}
	for _, checkout := range []fs.FS{fetch(t, r, ""), onDisk} {
		for name, want := range map[string]string{
			"deep/a.yaml": "a", "physical": "b", "dangling": "file does not exist", "loop": "too many levels of symbolic links",
			"absolute":    "outside the repository",
			"zuul/up":     "outside the repository",
			"back":        "outside the repository",
			"top/outside": "outside the repository",
		} {
			got, err := fs.ReadFile(checkout, name)
			if err == nil && string(got) != want || err != nil && !strings.HasSuffix(err.Error(), want) {
				t.Errorf("%s reads %q, %v; want %q", name, got, err, want)
			}
		}
	}
}
