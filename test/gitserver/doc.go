// Package gitserver serves a repository to tests with the real programs: git-http-backend over HTTPS, and sshd.
package gitserver
