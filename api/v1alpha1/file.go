package v1alpha1

import "k8s.io/apimachinery/pkg/util/intstr"

// File says where a file goes and how it is written.
type File struct {
	// Path is the file's absolute path in the container.
	Path string `json:"path"`

	// Format is the parser that the file is written for. Without it, a file with a schema is oslo,
	// one with no options set is raw, and otherwise a name such as x.yaml or redis.conf decides.
	// +optional
	Format Format `json:"format,omitempty"`

	// Schema names the ConfigSchema that types and documents the file's options.
	// +optional
	Schema string `json:"schema,omitempty"`

	// Strict refuses options that the schema does not know or has deprecated.
	// +optional
	Strict bool `json:"strict,omitempty"`

	// Comments says which options get their help text. With a schema the default is All.
	// +optional
	Comments Comments `json:"comments,omitempty"`

	// Sections maps a section to the schema's section whose options it takes.
	// +optional
	Sections map[string]string `json:"sections,omitempty"`

	// Base is what the overrides are laid on. The default is what the container
	// already mounts at the path from a Secret, ConfigMap or projected volume.
	// +optional
	Base *Base `json:"base,omitempty"`

	// Containers names the containers, init containers included, that get the file. The default
	// is those that already mount it or, if none does, every regular container.
	// +optional
	// +listType=set
	Containers []string `json:"containers,omitempty"`

	// Reload lets a change reach running pods with no restart. It costs a sidecar.
	// +optional
	Reload *Reload `json:"reload,omitempty"`

	// Owner is the file's user and group. It costs an init container.
	// +optional
	Owner *Owner `json:"owner,omitempty"`

	// Mode is the file's permission bits: an octal string such as "0440", or the number that
	// YAML reads from 0440. The default is the mode of the file that it replaces, or 0644.
	// +optional
	Mode *intstr.IntOrString `json:"mode,omitempty"`

	// ReadOnly defaults to true. A writable file costs an init container.
	// +optional
	ReadOnly *bool `json:"readOnly,omitempty"`

	// Check is a command that must succeed on a changed file before any workload gets it.
	// It runs in a one-off pod, with the container's image, user, variables and config files.
	// +optional
	// +listType=atomic
	Check []string `json:"check,omitempty"`
}

// Format is the parser that a file is written for.
//
// +kubebuilder:validation:Enum=oslo;ini;paste;logging;mysql;uwsgi;grafana;properties;postgresql;redis;rabbitmq;libvirt;policy;yaml;json;toml;raw
type Format string

// The formats.
const (
	FormatOslo       Format = "oslo"
	FormatINI        Format = "ini"
	FormatPaste      Format = "paste"
	FormatLogging    Format = "logging"
	FormatMySQL      Format = "mysql"
	FormatUWSGI      Format = "uwsgi"
	FormatGrafana    Format = "grafana"
	FormatProperties Format = "properties"
	FormatPostgreSQL Format = "postgresql"
	FormatRedis      Format = "redis"
	FormatRabbitMQ   Format = "rabbitmq"
	FormatLibvirt    Format = "libvirt"
	FormatPolicy     Format = "policy"
	FormatYAML       Format = "yaml"
	FormatJSON       Format = "json"
	FormatTOML       Format = "toml"
	FormatRaw        Format = "raw"
)

// Formats returns the name of each format. The last, raw, is the only one that has no options.
func Formats() []string {
	return []string{
		string(FormatOslo), string(FormatINI), string(FormatPaste), string(FormatLogging),
		string(FormatMySQL), string(FormatUWSGI), string(FormatGrafana), string(FormatProperties),
		string(FormatPostgreSQL), string(FormatRedis), string(FormatRabbitMQ), string(FormatLibvirt),
		string(FormatPolicy), string(FormatYAML), string(FormatJSON), string(FormatTOML), string(FormatRaw),
	}
}

// Comments says which options of a rendered file get their help text.
//
// +kubebuilder:validation:Enum=All;Set;None
type Comments string

// The choices for Comments.
const (
	CommentsAll  Comments = "All"
	CommentsSet  Comments = "Set"
	CommentsNone Comments = "None"
)

// Base is the content that a file's overrides are laid on. Exactly one field is set.
type Base struct {
	// SecretKeyRef takes the base from a Secret in this namespace.
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`

	// ConfigMapKeyRef takes the base from a ConfigMap in this namespace.
	// +optional
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`

	// Empty starts from nothing, whatever the container mounts.
	// +optional
	Empty bool `json:"empty,omitempty"`
}

// KeyRef names one key of a Secret or ConfigMap in the same namespace.
type KeyRef struct {
	// Name is the object's name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`

	// Key is the key in its data.
	// +kubebuilder:validation:MinLength=1
	Key string `json:"key"`
}

// Owner is a file's user and group.
type Owner struct {
	// UID is the numeric user.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	UID int64 `json:"uid"`

	// GID is the numeric group. The default is the same number as the user.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	GID *int64 `json:"gid,omitempty"`
}
