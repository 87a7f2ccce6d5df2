package podconfig

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
)

// Key identifies a config among those that apply to one namespace. The zero value is no config.
type Key struct {
	Kind, Name string
}

// KeyOf returns the key of the PodConfig with that name.
func KeyOf(name string) Key {
	return Key{Kind: v1alpha1.PodConfigKind, Name: name}
}

// ClusterKeyOf returns the key of the ClusterPodConfig with that name.
func ClusterKeyOf(name string) Key {
	return Key{Kind: v1alpha1.ClusterPodConfigKind, Name: name}
}

// ClusterWide reports whether the key is a ClusterPodConfig's.
func (k Key) ClusterWide() bool { return k.Kind == v1alpha1.ClusterPodConfigKind }

// IsZero reports whether the key names no config.
func (k Key) IsZero() bool { return k == Key{} }

// HasVersions reports whether configs of the key's kind are versioned and rolled out.
func (k Key) HasVersions() bool { return k.Kind == v1alpha1.PodConfigKind || k.ClusterWide() }

// String names the config in a message, as in `PodConfig "debug"`.
func (k Key) String() string {
	return fmt.Sprintf("%s %q", k.Kind, k.Name)
}

// ID is the form that is stored in pods and shown in JSON and metrics: a PodConfig's name, or else "Kind/name".
func (k Key) ID() string {
	if k.Kind == v1alpha1.PodConfigKind || k.IsZero() {
		return k.Name
	}
	return k.Kind + "/" + k.Name
}

// Compare orders keys by their IDs.
func (k Key) Compare(other Key) int {
	return cmp.Compare(k.ID(), other.ID())
}

// MarshalText writes the ID.
func (k Key) MarshalText() ([]byte, error) {
	return []byte(k.ID()), nil
}

// UnmarshalText reads an ID.
func (k *Key) UnmarshalText(id []byte) error {
	*k = ParseID(string(id))
	return nil
}

// ParseID returns the key that has a stored ID.
func ParseID(id string) Key {
	kind, name, hasKind := strings.Cut(id, "/")
	if !hasKind {
		return KeyOf(id)
	}
	return Key{Kind: kind, Name: name}
}
