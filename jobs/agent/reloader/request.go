package reloader

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/inlay-k8s/inlay/internal/podconfig/reload"
)

// request is what the pod's record asks for. Each list has a revision's name for each of the spec's files.
type request struct {
	id string
	// wanted are to be in place, and confirmed are those to go back to.
	wanted, confirmed []string
}

func (r request) equal(other request) bool {
	return r.id == other.id && slices.Equal(r.wanted, other.wanted) && slices.Equal(r.confirmed, other.confirmed)
}

// record is the part of plan.Record that the sidecar reads. That package would bring Kubernetes into it.
type record struct {
	Request string         `json:"request"`
	Files   []recordedFile `json:"files"`
}

type recordedFile struct {
	Path       string   `json:"path"`
	Containers []string `json:"containers"`
	Revision   string   `json:"secret"`
	Next       string   `json:"next"`
}

func readRequest(spec reload.Spec) (request, error) {
	data, err := os.ReadFile(filepath.Join(spec.Source, dataLink, reload.RecordName))
	if err != nil {
		return request{}, err
	}
	var rec record
	if err := json.Unmarshal(data, &rec); err != nil {
		return request{}, fmt.Errorf("reading the pod's record: %w", err)
	}
	r := request{id: rec.Request}
	for _, f := range spec.Files {
		i := slices.IndexFunc(rec.Files, func(other recordedFile) bool {
			return other.Path == f.Path && slices.Contains(other.Containers, f.Container)
		})
		if i < 0 {
			return request{}, fmt.Errorf("the pod's record does not list %s", f.Path)
		}
		r.wanted = append(r.wanted, cmp.Or(rec.Files[i].Next, rec.Files[i].Revision))
		r.confirmed = append(r.confirmed, rec.Files[i].Revision)
	}
	return r, nil
}

// readRevision reads the revision that the pod started with, or one from its live Secret.
func readRevision(spec reload.Spec, name string) ([]byte, error) {
	dir := os.DirFS(filepath.Join(spec.Source, dataLink))
	content, err := fs.ReadFile(dir, name)
	if !errors.Is(err, fs.ErrNotExist) {
		return content, err
	}
	file, err := dir.Open(reload.LiveKey(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decompressed, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(decompressed)
}
