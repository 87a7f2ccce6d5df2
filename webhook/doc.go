// Package webhook is the admission server. Its handlers are thin: each decodes the fields that it
// needs in one pass, asks a package under internal/ for the answer, and writes the reply.
package webhook
