package reload

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io/fs"
)

const (
	// Container is the sidecar's name.
	Container = "inlay-reload"
	// SpecEnv is the sidecar's variable that holds its Spec, as JSON.
	SpecEnv = "INLAY_RELOAD"
	// RecordName is the name of the pod's record in Spec.Source.
	RecordName = "record"
	// MarkerPath is where a container that is signalled mounts its marker, by which its processes are found.
	MarkerPath = "/.inlay/reload"
)

// LiveKey is a revision's key in a live Secret, which holds it compressed. A commented nova.conf has 360 KiB.
func LiveKey(revision string) string { return revision + ".gz" }

// Compress returns a revision's content as a live Secret holds it.
func Compress(content []byte) []byte {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write(content) // A buffer takes every write.
	_ = w.Close()
	return compressed.Bytes()
}

// Fits reports whether a live Secret has room for three such revisions, as when a change overtakes another.
func Fits(content []byte) bool {
	const limit = 300 << 10
	return len(content) <= limit || len(Compress(content)) <= limit
}

// Spec tells the sidecar what it looks after.
type Spec struct {
	// Source is the directory that holds the record and the revisions.
	Source string `json:"source"`
	// Output is the directory that the containers mount their files from. The other outputs are names in it.
	Output      string      `json:"output"`
	Files       []File      `json:"files"`
	Directories []Directory `json:"directories,omitempty"`
}

// File is a file that can be reloaded.
type File struct {
	// Path and Container find the file in the record.
	Path      string      `json:"path"`
	Container string      `json:"container"`
	Mode      fs.FileMode `json:"mode"`
	// Output is empty if no container mounts the file by itself.
	Output string `json:"output,omitempty"`
	// Post is a URL to post to after a change.
	Post string `json:"post,omitempty"`
	// Signal is sent after a change, to the main process of each container that mounts one of Markers.
	Signal  string   `json:"signal,omitempty"`
	Markers []string `json:"markers,omitempty"`
}

// Directory is a copy of a volume that the kubelet writes, with some files replaced.
type Directory struct {
	// Source is where the sidecar mounts the volume, and SubPath the part of it to copy.
	Source  string `json:"source"`
	SubPath string `json:"subPath,omitempty"`
	Output  string `json:"output"`
	// Files holds an index into Spec.Files for each path to replace.
	Files map[string]int `json:"files"`
}

// Result is what came of a request.
type Result string

// The results.
const (
	// Applied means that the files are in place, and that the program was told or will read them when it starts.
	Applied Result = "Applied"
	// Refused means that the program did not take the files, and that the earlier ones are back.
	Refused Result = "Refused"
	// Waiting means that the files are in place, and that the sidecar is still trying to tell the program.
	Waiting Result = "Waiting"
)

// Report is one line of the sidecar's log.
type Report struct {
	Request string `json:"request"`
	Result  Result `json:"result"`
	// Message gives the cause, and holds no text from the program.
	Message string `json:"message,omitempty"`
	// Answer is what the program said. It may quote a secret.
	Answer string `json:"answer,omitempty"`
}

// LastReport returns the last report in a log that answers a request. Its result is empty if there is none.
func LastReport(log []byte, request string) Report {
	var last Report
	for line := range bytes.Lines(log) {
		var report Report
		err := json.Unmarshal(line, &report)
		if err == nil && report.Request == request {
			last = report
		}
	}
	return last
}
