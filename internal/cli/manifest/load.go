package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/inlay-k8s/inlay/internal/yamldoc"
)

// Document is one object.
type Document struct {
	File string
	Line int

	APIVersion string
	Kind       string
	Name       string
	Namespace  string // empty unless the document names one

	// JSON is the object as kubectl would send it.
	JSON []byte
	// Node is the object as it was written, with its lines.
	Node *yaml.Node
}

// String returns the object's kind and name, as in PodConfig/nova.
func (d Document) String() string { return strings.TrimSuffix(d.Kind+"/"+d.Name, "/") }

// Group returns the API group, which is empty for the core group.
func (d Document) Group() string {
	if group, _, ok := strings.Cut(d.APIVersion, "/"); ok {
		return group
	}
	return ""
}

// Errorf returns an error that starts with the document's file, line, kind and name.
func (d Document) Errorf(format string, args ...any) error {
	return d.errorAt(d.Node, fmt.Sprintf(format, args...))
}

func (d Document) errorAt(at *yaml.Node, message string) error {
	return yamldoc.Errorf(d.File, at, "%s: %s", d, message)
}

// Load reads the objects in files, in directories (their .yaml, .yml and .json files, not their subdirectories,
// as kubectl does) and, for "-", on stdin. A file named twice is read once. The error lists every bad file.
func Load(paths []string, stdin io.Reader) ([]Document, error) {
	var (
		documents []Document
		errs      []error
		seen      = map[string]bool{}
	)
	for _, path := range paths {
		files, err := expand(path)
		errs = append(errs, err)
		for _, file := range files {
			if seen[filepath.Clean(file)] {
				continue
			}
			seen[filepath.Clean(file)] = true
			name, data, err := ReadFile(file, stdin)
			if err == nil {
				var found []Document
				found, err = Parse(name, data)
				documents = append(documents, found...)
			}
			errs = append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return documents, nil
}

// ReadFile reads a file, or stdin for "-", within yamldoc's limit on size. name is what messages should call it.
func ReadFile(path string, stdin io.Reader) (name string, data []byte, err error) {
	name, from := "<stdin>", stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return path, nil, fileError(path, err)
		}
		defer file.Close()
		name, from = path, file
	}
	data, err = yamldoc.Read(from)
	if err != nil {
		return name, nil, fileError(name, err)
	}
	return name, data, nil
}

// fileError leaves out the name of the system call, which tells a user nothing.
func fileError(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func expand(path string) ([]string, error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: the directory has no .yaml, .yml or .json file; subdirectories are not read", path)
	}
	return files, nil
}

// Parse returns the objects in YAML or JSON text, with List wrappers opened. file names the text in errors.
func Parse(file string, data []byte) ([]Document, error) {
	roots, err := yamldoc.Parse(file, data)
	if err != nil {
		return nil, err
	}
	return open(file, roots, Document{})
}

// open turns nodes into documents. Items of a typed list, such as a PodList, may leave their type to the list.
func open(file string, nodes []*yaml.Node, list Document) ([]Document, error) {
	var documents []Document
	for _, node := range nodes {
		d, err := identify(file, yamldoc.Resolve(node), list)
		if err != nil {
			return nil, err
		}
		items := yamldoc.Get(d.Node, "items")
		if items != nil && strings.HasSuffix(d.Kind, "List") {
			if items.Kind != yaml.SequenceNode && !yamldoc.IsNull(items) {
				return nil, yamldoc.Errorf(file, items, "the items of a %s must be a list", d.Kind)
			}
			inner, err := open(file, items.Content, d)
			if err != nil {
				return nil, err
			}
			documents = append(documents, inner...)
			continue
		}
		d.JSON, err = yamldoc.JSON(file, d.Node)
		if err != nil {
			return nil, err
		}
		documents = append(documents, d)
	}
	return documents, nil
}

func identify(file string, node *yaml.Node, list Document) (Document, error) {
	text := func(n *yaml.Node, key string) string {
		value := yamldoc.Get(n, key)
		if !yamldoc.IsNull(value) {
			return value.Value
		}
		return ""
	}
	metadata := yamldoc.Get(node, "metadata")
	d := Document{
		File: file, Line: node.Line, Node: node,
		APIVersion: text(node, "apiVersion"), Kind: text(node, "kind"),
		Name: text(metadata, "name"), Namespace: text(metadata, "namespace"),
	}
	if d.APIVersion == "" && d.Kind == "" {
		d.APIVersion, d.Kind = list.APIVersion, strings.TrimSuffix(list.Kind, "List")
	}
	if d.APIVersion == "" || d.Kind == "" {
		return d, yamldoc.Errorf(file, node, "this is not a Kubernetes object: it needs both apiVersion and kind")
	}
	return d, nil
}
