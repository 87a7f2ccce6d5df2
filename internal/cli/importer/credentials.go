package importer

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

const passwordWords = `password|passwd|passphrase|pwd|secret|token|credentials?|[_.]pass|requirepass|masterauth`

// redisPassword matches a password in Redis's syntax, which has no = before a value.
const redisPassword = `(?m:^)[ \t]*(requirepass|masterauth)[ \t]+\S|\b(auth|sentinel)-pass\s|\bon\s(.*\s)?"?>\S`

var (
	passwordName = regexp.MustCompile(`(?i)(` + passwordWords + `)$`)
	// keyName is as often a key's file as the key.
	keyName     = regexp.MustCompile(`(?i)([_-]keys?|^key|apikey|keyring)$`)
	urlPassword = regexp.MustCompile(`(?://|,)[^\s:/@,]*:([^\s@]+)@`)
	// secretText finds a credential within a longer text.
	secretText = regexp.MustCompile(`(?i)PRIVATE KEY|://[^\s:/@]*:[^\s@]+@|` +
		`(` + passwordWords + `|[_\s-]key)["']?[ \t]*[=:][ \t]*\S|` + redisPassword)

	// A value from a Secret is always literal, so text that the service would expand cannot be moved.
	expansions = map[v1alpha1.Format]*regexp.Regexp{
		v1alpha1.FormatOslo:     regexp.MustCompile(`\$[A-Za-z_{$]|\\\$`),
		v1alpha1.FormatPaste:    regexp.MustCompile(`%[(%]`),
		v1alpha1.FormatLogging:  regexp.MustCompile(`%[(%]`),
		v1alpha1.FormatUWSGI:    regexp.MustCompile(`[$@%]\(|%[%\w\[]`),
		v1alpha1.FormatGrafana:  regexp.MustCompile(`\$(__\w+)?\{|%\(`),
		v1alpha1.FormatRabbitMQ: regexp.MustCompile(`\$\(`),
	}
	onlyReference = regexp.MustCompile(
		`^(\$\{[\w.]+\}|\$__\w+\{[^}]+\}|\$\(\w+\)|%\(\w+\)s|\$[a-z_]+(password|secret|token|key))$`)

	notInSecretKeys = regexp.MustCompile(`[^-._A-Za-z0-9]+|\.\.+`)

	errEntangled = errors.New("looks like a credential, " +
		"but cannot be moved to a Secret without changing how it is read")
)

// moveCredentials returns conf with each credential replaced by a reference to the Secret.
func (im *Importer) moveCredentials(key string, format v1alpha1.Format, conf jsontext.Value) (jsontext.Value, error) {
	// A policy's rules are named after tokens and passwords, and hold none.
	if format == v1alpha1.FormatPolicy {
		return conf, nil
	}
	return mover{im, key, format}.walk(nil, false, conf)
}

type mover struct {
	im     *Importer
	file   string
	format v1alpha1.Format
}

// walk rewrites the value at path. named says that its option's name marks it as a credential.
func (m mover) walk(path []string, named bool, value jsontext.Value) (jsontext.Value, error) {
	var err error
	switch level := membersOf(value); {
	case len(path) == 1 && path[0] == "override":
		return m.wholeFile(value)
	case value.Kind() == '"':
		return m.text(path, named, textOf(value), value)
	case value.Kind() == '0' && named && passwordName.MatchString(path[len(path)-1]):
		if !lineBased(m.format) {
			return nil, m.entangled(path)
		}
		return m.reference(path, string(value))
	case value.Kind() == '[':
		var items []jsontext.Value
		err = json.Unmarshal(value, &items)
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = m.walk(append(slices.Clip(path), strconv.Itoa(i)), named, items[i])
		}
		return marshal(items, err)
	case level == nil || level["secretKeyRef"] != nil || level["configMapKeyRef"] != nil:
		return value, nil
	case len(level) == 1 && level["literal"].Kind() == '"':
		text := textOf(level["literal"])
		if named || secretText.MatchString(text) {
			return m.reference(path, text)
		}
		return value, nil
	case level["template"] != nil && level["values"] != nil:
		if (named || secretText.Match(value)) && len(render.Refs(podconfig.Key{}, value)) == 0 {
			return nil, m.entangled(path)
		}
		return value, nil
	case level["type"] != nil && level["values"] != nil:
		level["values"], err = m.walk(path, named, level["values"])
		return marshal(level, err)
	default:
		for _, name := range slices.Sorted(maps.Keys(level)) {
			isKey := keyName.MatchString(name) && !strings.HasPrefix(textOf(level[name]), "/")
			named := isKey || passwordName.MatchString(name)
			level[name], err = m.walk(append(slices.Clip(path), name), named, level[name])
			if err != nil {
				break
			}
		}
		return marshal(level, err)
	}
}

func (m mover) wholeFile(override jsontext.Value) (jsontext.Value, error) {
	// Bytes that are not text cannot be told from a key store.
	var binary struct {
		Base64 []byte `json:"base64"`
	}
	if json.Unmarshal(override, &binary) == nil && binary.Base64 != nil {
		return m.reference(nil, string(binary.Base64))
	}
	text := textOf(override)
	if secretText.MatchString(text) {
		return m.reference(nil, text)
	}
	return override, nil
}

func (m mover) text(path []string, named bool, text string, value jsontext.Value) (jsontext.Value, error) {
	expands := func(text string) bool { return expansions[m.format] != nil && expansions[m.format].MatchString(text) }
	if text == "" || !named && !secretText.MatchString(text) || expands(text) && onlyReference.MatchString(text) {
		return value, nil
	}

	// Of a URL only the passwords move, so that the hosts can still be read and edited.
	spans := urlPassword.FindAllStringSubmatchIndex(text, -1)
	rest := urlPassword.ReplaceAllString(text, "")
	secretRemains := strings.Contains(rest, "@") || secretText.MatchString(rest)
	if named || len(spans) == 0 || strings.ContainsAny(text, "{}") || secretRemains {
		if expands(text) {
			return nil, m.entangled(path)
		}
		return m.reference(path, text)
	}
	template, values, done := "", members{}, 0
	for i, span := range spans {
		name, password := "password", text[span[2]:span[3]]
		if i > 0 {
			name += strconv.Itoa(i + 1)
		}
		if expands(password) {
			return nil, m.entangled(path)
		}
		reference, err := m.reference(append(slices.Clip(path), name), password)
		if err != nil {
			return nil, err
		}
		values[name] = reference
		template, done = template+text[done:span[2]]+"{"+name+"}", span[3]
	}
	return marshal(struct {
		Template string  `json:"template"`
		Values   members `json:"values"`
	}{template + text[done:], values}, nil)
}

func (m mover) entangled(path []string) error {
	return fmt.Errorf("%s %w", render.SetPath(m.file, path...), errEntangled)
}

func (m mover) reference(path []string, text string) (jsontext.Value, error) {
	ref := m.im.hide([]byte(text), append([]string{m.file}, path...)...)
	return json.Marshal(map[string]*v1alpha1.KeyRef{"secretKeyRef": ref})
}

// hide puts content into the Secret, under a key made from path.
func (im *Importer) hide(content []byte, path ...string) *v1alpha1.KeyRef {
	const longest = 240 // of the 253 that a key may have
	stem := notInSecretKeys.ReplaceAllString(strings.Join(path, "."), "_")
	stem = stem[:min(len(stem), longest)]
	key := stem
	for n := 2; im.secrets[key] != nil; n++ {
		key = stem + "-" + strconv.Itoa(n)
	}
	im.secrets[key] = content
	return &v1alpha1.KeyRef{Name: im.secretName(), Key: key}
}

func (im *Importer) secretName() string { return im.options.Name + "-credentials" }

func (im *Importer) secret() *corev1.Secret {
	if len(im.secrets) == 0 {
		return nil
	}
	return &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: im.secretName(), Namespace: im.options.Namespace},
		Data:       im.secrets,
	}
}

// textOf returns nothing for anything but a string.
func textOf(value jsontext.Value) string {
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}

// marshal encodes v, unless making it failed.
func marshal[T any](v T, err error) (jsontext.Value, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(v, json.Deterministic(true))
}
