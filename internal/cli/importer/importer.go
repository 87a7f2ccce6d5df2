// Package importer turns existing config files, and the conf values of openstack-helm's charts, into a PodConfig.
// Credentials go into a Secret beside it, since more people may read a PodConfig than the file that they came from.
package importer

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
	"github.com/inlay-k8s/inlay/internal/text"
)

// Options describe the PodConfig to make.
type Options struct {
	Name, Namespace string
	Selector        *metav1.LabelSelector
	// Formats and Schemas are by the files' keys. A format that is not given is told from the file's name.
	Formats, Schemas map[string]string
}

// Importer gathers files into one PodConfig.
type Importer struct {
	// Notes tell of what was left out, or taken in an unexpected way.
	Notes []string

	options Options
	spec    v1alpha1.PodConfigSpec
	secrets map[string][]byte
}

// New returns an Importer with no files yet.
func New(options Options) *Importer {
	return &Importer{
		options: options,
		spec:    v1alpha1.PodConfigSpec{Selector: options.Selector, Files: map[string]v1alpha1.File{}, Conf: map[string]runtime.RawExtension{}},
		secrets: map[string][]byte{},
	}
}

// AddFile adds a file such that pods get one at target with the same meaning, whatever they mount there.
func (im *Importer) AddFile(target string, content []byte) error {
	key, file, guessed, err := im.describe(target)
	if err != nil {
		return err
	}
	// A failed export leaves an empty file, which would take every option from the pods.
	if sectioned(file.Format) && len(bytes.TrimSpace(content)) == 0 {
		return fmt.Errorf("it is empty; if pods are to get an empty file, add --format %s=raw", key)
	}
	conf, err := render.Import(file.Format, content)
	if err != nil && guessed && file.Format != v1alpha1.FormatRaw {
		return fmt.Errorf("read as %s, which its name suggests: %w\nto take it as it is, add --format %s=raw", file.Format, err, key)
	}
	if err != nil {
		return err
	}

	file.Base = &v1alpha1.Base{Empty: true}
	if conf, err = im.moveCredentials(key, file.Format, conf); errors.Is(err, errEntangled) {
		im.Notes = append(im.Notes, fmt.Sprintf("%v, so the whole file is in the Secret, as the base", err))
		file.Base, conf = &v1alpha1.Base{SecretKeyRef: im.hide(content, key)}, nil
	} else if err != nil {
		return err
	}
	if file.Format == v1alpha1.FormatRaw {
		file.Base = nil
	}
	im.put(key, file, conf)
	return nil
}

func (im *Importer) put(key string, file v1alpha1.File, conf []byte) {
	if im.spec.Files[key] = file; conf != nil {
		im.spec.Conf[key] = runtime.RawExtension{Raw: conf}
	}
}

var notInKeys = regexp.MustCompile(`[^A-Za-z0-9]+`)

// describe gives a file its key, so that nova.conf is nova_conf, and its format.
func (im *Importer) describe(target string) (key string, file v1alpha1.File, guessed bool, err error) {
	file.Path = path.Clean(target)
	for _, other := range im.spec.Files {
		if other.Path == file.Path {
			return "", file, false, fmt.Errorf("another file already goes to %s", file.Path)
		}
	}
	stem := strings.Trim(notInKeys.ReplaceAllString(path.Base(file.Path), "_"), "_")
	if stem == "" {
		stem = "file"
	}
	key = stem
	for n := 2; im.spec.Files[key].Path != ""; n++ {
		key = fmt.Sprintf("%s_%d", stem, n)
	}

	file.Schema, file.Format = im.options.Schemas[key], v1alpha1.Format(im.options.Formats[key])
	switch {
	case file.Format == "" && file.Schema != "":
		file.Format = v1alpha1.FormatOslo
	case file.Format == "":
		file.Format, guessed = formatOf(file.Path), true
	case !slices.Contains(v1alpha1.Formats(), string(file.Format)):
		err = fmt.Errorf("%q is not a format; use one of %s", file.Format, strings.Join(v1alpha1.Formats(), ", "))
	}
	return key, file, guessed, err
}

// Result returns the PodConfig, and the Secret that it needs or nil.
func (im *Importer) Result() (*v1alpha1.PodConfig, *corev1.Secret, error) {
	keys := slices.Sorted(maps.Keys(im.spec.Files))
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(im.options.Formats)), slices.Sorted(maps.Keys(im.options.Schemas))) {
		if !slices.Contains(keys, key) {
			return nil, nil, fmt.Errorf("--format or --schema names %q, but the files are %s%s", key, strings.Join(keys, ", "), text.Hint(key, keys))
		}
	}
	config := &v1alpha1.PodConfig{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.PodConfigKind},
		ObjectMeta: metav1.ObjectMeta{Name: im.options.Name, Namespace: im.options.Namespace},
		Spec:       im.spec,
	}
	secret := im.secret()
	if secret != nil {
		im.Notes = append(im.Notes, fmt.Sprintf("Secret %q holds what looks like a credential; keep it out of version control", secret.Name))
	}
	return config, secret, nil
}
