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
	"github.com/inlay-k8s/inlay/internal/podconfig"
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

// Importer gathers files into a PodConfig.
type Importer struct {
	// Notes tell of what was left out, or taken in an unexpected way.
	Notes []string

	options Options
	spec    v1alpha1.PodConfigSpec
	secrets map[string][]byte
	// overrides has a spec for each of the chart's overrides for some nodes, by the name of its PodConfig.
	overrides map[string]v1alpha1.PodConfigSpec
}

// New returns an Importer with no files yet.
func New(options Options) *Importer {
	return &Importer{
		options:   options,
		spec:      newSpec(options.Selector),
		secrets:   map[string][]byte{},
		overrides: map[string]v1alpha1.PodConfigSpec{},
	}
}

func newSpec(selector *metav1.LabelSelector) v1alpha1.PodConfigSpec {
	return v1alpha1.PodConfigSpec{
		Selector: selector,
		Files:    map[string]v1alpha1.File{},
		Conf:     map[string]runtime.RawExtension{},
	}
}

// AddFile adds a file such that pods get one at target with the same meaning, whatever they mount there.
func (im *Importer) AddFile(target string, content []byte) error {
	key, file, guessed, err := im.describe(target)
	if err != nil {
		return err
	}
	if file.Format == v1alpha1.FormatINI {
		file.Format = render.INIFormat(file.Path, content)
	}
	// A failed export leaves an empty file, which would take every option from the pods.
	if lineBased(file.Format) && len(bytes.TrimSpace(content)) == 0 {
		return fmt.Errorf("it is empty; if pods are to get an empty file, add --format %s=raw", key)
	}
	conf, err := render.Import(file.Format, content)
	if err != nil && guessed && file.Format != v1alpha1.FormatRaw {
		return fmt.Errorf("read as %s, which its name suggests: %w\nto take it as it is, add --format %s=raw",
			file.Format, err, key)
	}
	if err != nil {
		return err
	}

	file.Base = &v1alpha1.Base{Empty: true}
	before := maps.Clone(im.secrets)
	conf, err = im.moveCredentials(key, file.Format, conf)
	if err == nil && len(render.Diff(render.Stored(content, false), im.render(key, file, conf, false))) > 0 {
		err = fmt.Errorf("a value of %s %w", render.SetPath(key), errEntangled)
	}
	if errors.Is(err, errEntangled) {
		im.secrets = before
		im.Notes = append(im.Notes, fmt.Sprintf("%v, so the whole file is in the Secret, as the base", err))
		file.Base, conf = &v1alpha1.Base{SecretKeyRef: im.hide(content, key)}, nil
	} else if err != nil {
		return err
	}
	if file.Format == v1alpha1.FormatRaw {
		file.Base = nil
	}
	put(im.spec, key, file, conf)
	return nil
}

func put(spec v1alpha1.PodConfigSpec, key string, file v1alpha1.File, conf []byte) {
	spec.Files[key] = file
	if conf != nil {
		spec.Conf[key] = runtime.RawExtension{Raw: conf}
	}
}

// render renders a conf on an empty base, or on one that is not at hand.
func (im *Importer) render(key string, file v1alpha1.File, conf []byte, baseUnknown bool) render.Result {
	in := render.Input{
		Path: file.Path, Format: file.Format, BaseUnknown: baseUnknown,
		Layers: []render.Layer{{Config: podconfig.KeyOf(im.options.Name), File: key, Conf: conf}},
		Values: map[render.Ref][]byte{},
	}
	for key, value := range im.secrets {
		in.Values[render.Ref{Kind: render.Secret, Name: im.secretName(), Key: key}] = value
	}
	return render.File(in)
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

// Result returns the PodConfig, then one for each override for some nodes, and the Secret that they need or nil.
func (im *Importer) Result() ([]*v1alpha1.PodConfig, *corev1.Secret, error) {
	keys := slices.Sorted(maps.Keys(im.spec.Files))
	named := slices.Concat(slices.Sorted(maps.Keys(im.options.Formats)), slices.Sorted(maps.Keys(im.options.Schemas)))
	for _, key := range named {
		if !slices.Contains(keys, key) {
			return nil, nil, fmt.Errorf("--format or --schema names %q, but the files are %s%s",
				key, strings.Join(keys, ", "), text.Hint(key, keys))
		}
	}
	configs := []*v1alpha1.PodConfig{im.config(im.options.Name, im.spec)}
	for _, name := range slices.Sorted(maps.Keys(im.overrides)) {
		configs = append(configs, im.config(name, im.overrides[name]))
	}
	secret := im.secret()
	if secret != nil {
		note := fmt.Sprintf("Secret %q holds what looks like a credential; keep it out of version control", secret.Name)
		im.Notes = append(im.Notes, note)
	}
	return configs, secret, nil
}

func (im *Importer) config(name string, spec v1alpha1.PodConfigSpec) *v1alpha1.PodConfig {
	return &v1alpha1.PodConfig{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.PodConfigKind},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: im.options.Namespace},
		Spec:       spec,
	}
}
