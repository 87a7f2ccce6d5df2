package schema

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

const (
	// Each kind of schema is stored with the first version that had it, so that older releases read what they can.
	osloVersion = 1
	jsonVersion = 2

	// The largest real schema takes 0.4 MiB and 3,000 objects.
	maxStoredBytes   = 8 << 20
	maxStoredObjects = 100_000
	// maxDataBytes leaves room for base64 within the size of one Kubernetes object.
	maxDataBytes = 1 << 20
)

// stored is what ConfigSchemaSpec.Data holds, compressed.
type stored struct {
	Version    int            `json:"version"`
	Sections   []*Section     `json:"sections,omitempty"`
	JSONSchema jsontext.Value `json:"jsonSchema,omitzero"`
}

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB or %d entries", maxStoredBytes>>20, maxStoredObjects)

// withinLimits counts objects too, because one takes far more memory than its two braces.
func withinLimits(text []byte) bool {
	return len(text) <= maxStoredBytes && bytes.Count(text, []byte("{")) <= maxStoredObjects
}

// Load opens a ConfigSchema that Import made.
func Load(config *v1alpha1.ConfigSchema) (*Schema, error) {
	var s *Schema
	doc, err := unpack(config.Spec.Data)
	if err == nil {
		s, err = doc.open(config.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("ConfigSchema %q: spec.data cannot be read: %w; make it again with `inlay schema import`",
			config.Name, err)
	}
	s.data = config.Spec.Data
	return s, nil
}

func (doc stored) open(name string) (*Schema, error) {
	s := &Schema{name: name, sections: doc.Sections}
	var err error
	if doc.Version == osloVersion {
		err = validate(doc.Sections)
	} else {
		s.json, err = compileJSON(doc.JSONSchema)
		s.sections = jsonSections(s.json)
	}
	if err != nil {
		return nil, err
	}
	s.index()
	return s, nil
}

func unpack(data []byte) (stored, error) {
	var doc stored
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return doc, errors.New("it is not gzip data")
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxStoredBytes+1))
	if err != nil {
		return doc, err
	}
	if !withinLimits(text) {
		return doc, errTooLarge
	}
	err = json.Unmarshal(text, &doc)
	switch {
	case doc.Version > jsonVersion:
		return doc, fmt.Errorf("it has version %d, and this release reads up to %d", doc.Version, jsonVersion)
	case err == nil && doc.Version < osloVersion:
		return doc, errors.New("it has no version")
	}
	return doc, err
}

func pack(doc stored) ([]byte, error) {
	text, err := json.Marshal(doc)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&data, gzip.BestCompression) // the level is valid
	if _, err := writer.Write(text); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	if !withinLimits(text) || data.Len() > maxDataBytes {
		return nil, fmt.Errorf("%w, or of %d MiB compressed; leave out what you do not need",
			errTooLarge, maxDataBytes>>20)
	}
	return data.Bytes(), nil
}

// validate lets names be written into a file as they are.
func validate(sections []*Section) error {
	options := 0
	for _, section := range sections {
		if section == nil || slices.Contains(section.Options, nil) {
			return errors.New("it holds a null entry")
		}
		if !plainName(section.Name) {
			return fmt.Errorf("%q cannot name a section", section.Name)
		}
		for _, option := range section.Options {
			if !plainName(option.Name) {
				return fmt.Errorf("%q in [%s] cannot name an option", option.Name, section.Name)
			}
		}
		options += len(section.Options)
	}
	if options == 0 {
		return errors.New("it holds no options")
	}
	return nil
}

func plainName(name string) bool {
	for _, r := range name {
		if r < ' ' || r == '=' || r == '[' || r == ']' {
			return false
		}
	}
	return name != ""
}
