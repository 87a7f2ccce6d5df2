package agentapi

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

// The keys of the Secret that holds a Record.
const (
	// RecordKey holds the Record as JSON.
	RecordKey = "record.json"
	// FileKey holds the applied file, compressed. It is absent if that is too large.
	FileKey = "main.yaml.gz"
)

// RecordVersion is the version of the Record format that this release writes.
const RecordVersion = 1

// RecordName returns the name of the Secret that holds a ZuulTenantConfig's Record.
func RecordName(config string) string { return config + "-inlay-applied" }

// Record is what one run of the Job leaves for the next, and for schedulers that start.
type Record struct {
	Version int `json:"version"`
	// Applied is the last file that Zuul was seen to load.
	Applied *Applied `json:"applied,omitempty"`
	// Pending is set from before a run's first write until Zuul is seen to load a file.
	Pending *Pending `json:"pending,omitempty"`
}

// Applied describes a file that Zuul loaded.
type Applied struct {
	Commit string `json:"commit"`
	// Ancestors are the commits just before Commit. They tell an older commit even on a mirror that lags.
	Ancestors []string  `json:"ancestors,omitempty"`
	Digest    string    `json:"digest"`
	Tenants   int       `json:"tenants"`
	Projects  int       `json:"projects"`
	Time      time.Time `json:"time"`
}

// Pending describes a run whose effect on Zuul is not known.
type Pending struct {
	Commit string `json:"commit"`
	Digest string `json:"digest"`
	// Previous is the digest of the file to go back to, if there was one.
	Previous string `json:"previous,omitempty"`
	// WithPipelines are the tenants that had pipelines before the run.
	WithPipelines []string `json:"withPipelines,omitempty"`
}

// ParseRecord reads the value of RecordKey.
func ParseRecord(data []byte) (Record, error) {
	var r Record
	if err := json.Unmarshal(data, &r); err != nil {
		return Record{}, fmt.Errorf("%s: %w", RecordKey, err)
	}
	if r.Version != RecordVersion {
		return Record{}, fmt.Errorf("%s has version %d, and this release of Inlay reads version %d", RecordKey,
			r.Version, RecordVersion)
	}
	return r, nil
}

// Unpack returns the applied file, given the value of FileKey.
func (a *Applied) Unpack(packed []byte) ([]byte, error) {
	zr, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", FileKey, err)
	}
	content, err := io.ReadAll(io.LimitReader(zr, MaxFileSize))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", FileKey, err)
	}
	if Digest(content) != a.Digest {
		return nil, errors.New(FileKey + " does not match the recorded digest")
	}
	return content, nil
}
