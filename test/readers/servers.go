package readers

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// PostgreSQL reads the options x.<name> in single-user mode. It fails the test if a file is rejected.
func PostgreSQL(t testing.TB, files ...[]byte) []Options {
	t.Helper()
	bin := filepath.Dir(Find(t, "/usr/lib/postgresql/*/bin/initdb", "postgresql"))
	// PostgreSQL does not run as root, and no other user can enter t.TempDir.
	const nobody = 65534
	dir, err := os.MkdirTemp("", "postgresql") //nolint:usetesting // see above
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	var user *syscall.Credential
	if os.Getuid() == 0 {
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		check(t, os.Chown(dir, nobody, nobody))
	}
	run := func(input, program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), filepath.Join(bin, program), args...)
		cmd.Dir, cmd.Stdin, cmd.SysProcAttr = dir, strings.NewReader(input), &syscall.SysProcAttr{Credential: user}
		return output(t, cmd)
	}
	run("", "initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--pgdata", dir)

	const query = `select string_agg(encode(substr(name, 3)::bytea, 'hex') || '=' || ` +
		`encode(convert_to(setting, 'UTF8'), 'hex'), ' ') as result from pg_file_settings where applied`
	result := regexp.MustCompile(`result = "(.*)"`)
	var lines strings.Builder
	for _, content := range files {
		check(t, os.WriteFile(filepath.Join(dir, "postgresql.conf"), content, 0o600))
		reply := run(query, "postgres", "--single", "-D", dir, "postgres")
		lines.WriteString(result.FindStringSubmatch(reply)[1] + "\n")
	}
	return parseHex(t, lines.String())
}

// Redis returns the SHA-256 of each user's password, since user is the one option that takes any text any
// number of times. It fails the test if a file is rejected.
func Redis(t testing.TB, files ...[]byte) []Options {
	t.Helper()
	read := make([]Options, len(files))
	user := regexp.MustCompile(`(?m)^user (` + Prefix + `\w*) .*#(\w+)`)
	for i, path := range save(t, ".conf", files...) {
		read[i] = Options{}
		for _, match := range user.FindAllStringSubmatch(redisUsers(t, path), -1) {
			read[i][match[1]] = match[2]
		}
	}
	return read
}

func redisUsers(t testing.TB, path string) string {
	t.Helper()
	program := Find(t, "/usr/bin/redis-server", "redis-server")
	server := exec.CommandContext(t.Context(), program, path, "--port", "0", "--unixsocket", "socket")
	server.Dir = filepath.Dir(path)
	var stderr bytes.Buffer
	server.Stderr = &stderr
	log, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())

	var users string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if users == "" && strings.Contains(strings.ToLower(lines.Text()), "ready to accept") {
			client := exec.CommandContext(t.Context(), "redis-cli", "-s", "socket")
			client.Dir, client.Stdin = server.Dir, strings.NewReader("ACL LIST\nSHUTDOWN NOSAVE\n")
			users = output(t, client)
		}
	}
	if err := server.Wait(); err != nil {
		t.Fatalf("redis-server: %v\n%s", err, &stderr)
	}
	return users
}
