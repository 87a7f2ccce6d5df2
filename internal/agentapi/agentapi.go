package agentapi

import (
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"time"
)

// Where things are in the agent's container.
const (
	// Binary is the agent.
	Binary = "/inlay-agent"
	// Generator is config-update, which the agent runs when it has no other source for the file.
	Generator = "/config-update"
	// StateDir is an emptyDir, so what it holds outlasts the container but not the pod.
	StateDir = "/run/inlay/state"
	// RecordDir holds the Secret in which the Job keeps its Record.
	RecordDir = "/run/inlay/record"
	// CredentialsDir holds the git Secret.
	CredentialsDir = "/run/inlay/git"
	// OriginalDir holds the read-only volume that an emptyDir took the place of.
	// The scheduler has it at the same path, so links into it work there too.
	OriginalDir = "/run/inlay/original"
)

// SpecEnv names the variable that holds the ZuulTenantConfig's spec as JSON, as it was when the pod was created.
const SpecEnv = "INLAY_SPEC"

// The agent's commands.
const (
	// Serve provides the first file, and then waits.
	Serve = "serve"
	// Idle only waits. An ephemeral container runs it.
	Idle = "idle"
	// Ready succeeds once Serve or Put has provided the file.
	Ready = "ready"
	// Stat describes the file.
	Stat = "stat"
	// Get describes the file with Digest, live or set aside, and sends it after the reply.
	Get = "get"
	// Put reads Length bytes and makes them the file if they match Digest.
	Put = "put"
	// Reconfigure tells the scheduler to load the file, provided that it matches Digest.
	Reconfigure = "reconfigure"
)

// MaxFileSize bounds a tenant file, far above the largest known.
const MaxFileSize = 256 << 20

// Request is a command's arguments. They reach audit logs, so none is secret.
type Request struct {
	Command string
	// Path is the tenant file.
	Path string
	// Mirror is the directory in which Serve links to the other files of OriginalDir.
	Mirror string
	// Socket is the scheduler's command socket.
	Socket string
	// Digest and Length describe the file that the command is about.
	Digest string
	Length int64
	// SetAside makes Put keep the file that it replaces, if that has this digest.
	SetAside string
	// Full asks for a full reconfiguration.
	Full bool
	// Timeout ends the command, which outlives an exec that is cancelled.
	Timeout time.Duration
}

func (r *Request) flags() *flag.FlagSet {
	set := flag.NewFlagSet(r.Command, flag.ContinueOnError)
	set.StringVar(&r.Path, "path", r.Path, "the tenant file")
	set.StringVar(&r.Mirror, "mirror", r.Mirror, "the directory that stands in for a read-only volume")
	set.StringVar(&r.Socket, "socket", r.Socket, "the scheduler's command socket")
	set.StringVar(&r.Digest, "digest", r.Digest, "the file's digest, as sha256:<hex>")
	set.Int64Var(&r.Length, "length", r.Length, "the file's length in bytes")
	set.StringVar(&r.SetAside, "set-aside", r.SetAside, "keep the replaced file if it has this digest")
	set.BoolVar(&r.Full, "full", r.Full, "reconfigure in full")
	set.DurationVar(&r.Timeout, "timeout", r.Timeout, "give up after this long")
	return set
}

// Argv returns the command line, with only the arguments that are set.
func (r Request) Argv() []string {
	argv := []string{Binary, r.Command}
	unset := new(Request).flags()
	r.flags().VisitAll(func(f *flag.Flag) {
		if f.DefValue != unset.Lookup(f.Name).DefValue {
			argv = append(argv, "--"+f.Name+"="+f.DefValue)
		}
	})
	return argv
}

// Parse reads the arguments that follow a command. It reports a mistake on standard error.
func Parse(command string, args []string) (Request, error) {
	r := Request{Command: command}
	err := r.flags().Parse(args)
	return r, err
}

// Reply is the line of JSON with which Stat, Get, Put and Reconfigure answer.
// An exec can lose data and still report success, so nothing counts as done without one.
type Reply struct {
	// Error says why the command did nothing.
	Error string `json:"error,omitempty"`
	// Digest and Length describe the file. Digest is empty if there is none.
	Digest string `json:"digest,omitempty"`
	Length int64  `json:"length,omitzero"`
	// Unwritable, from Stat, says why Put would fail.
	Unwritable string `json:"unwritable,omitempty"`
	// Unreachable, from Reconfigure, says why the socket could not be opened.
	Unreachable string `json:"unreachable,omitempty"`
	// Time is when the command was done, on the clock that also stamps the pod's log.
	Time time.Time `json:"time"`
}

// Digest returns the digest of a file's content.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return FormatDigest(sum[:])
}

// FormatDigest writes a SHA-256 sum as a digest.
func FormatDigest(sum []byte) string {
	return "sha256:" + hex.EncodeToString(sum)
}
