package inputs

import (
	"crypto/sha256"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apischema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/podconfig/inject"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
	"github.com/inlay-k8s/inlay/internal/podconfig/schema"
)

// contents hold the data of the objects that plans have asked for, and only those.
type contents struct {
	secrets, configMaps *table[*plan.Object]
	// configMapKeys has the ConfigMaps that are only mounted, without their values.
	configMapKeys *table[*plan.Object]
	schemas       *table[loadedSchema]
	revisions     *table[*Revision]
}

func newContents(live backend) contents {
	return contents{
		secrets:       newTable(live, SecretKind, plan.SecretObject),
		configMaps:    newTable(live, ConfigMapKind, plan.ConfigMapObject),
		configMapKeys: newTable(live, ConfigMapKind, keysOf),
		schemas:       newTable(live, SchemaKind, loadSchema),
		revisions:     newTable(live, SecretKind, revisionIn),
	}
}

func (c *contents) forget(before time.Time) {
	c.secrets.forget(before)
	c.configMaps.forget(before)
	c.configMapKeys.forget(before)
	c.schemas.forget(before)
	c.revisions.forget(before)
}

// Uses reports whether a plan has lately asked for a Secret, ConfigMap or schema, even one that does not exist.
func (c *Cache) Uses(object *Metadata) bool {
	key := client.ObjectKeyFromObject(object)
	switch object.GroupVersionKind() {
	case SecretKind:
		return c.contents.secrets.has(key) || c.contents.revisions.has(key)
	case ConfigMapKind:
		return c.contents.configMaps.has(key) || c.contents.configMapKeys.has(key)
	}
	return c.contents.schemas.has(key)
}

// table holds what is derived from the objects of one kind. A row counts while its version is the listed one.
type table[T any] struct {
	gvk  apischema.GroupVersionKind
	live Lister[*content[T]]
	rows sync.Map // *row[T] by types.NamespacedName
}

// content is what is derived from one version of an object.
type content[T any] struct {
	Metadata
	value T
}

type row[T any] struct {
	// content is nil while the object does not exist.
	content atomic.Pointer[content[T]]
	used    atomic.Int64
}

func newTable[T any, O client.Object](live backend, gvk apischema.GroupVersionKind, derive func(O) T) *table[T] {
	keep := func(object client.Object) *content[T] {
		return &content[T]{identity(object, gvk), derive(object.(O))}
	}
	return &table[T]{gvk: gvk, live: newLister(live, kind[*content[T]]{gvk: gvk, keep: keep})}
}

// get returns the zero value for an object that does not exist.
func (t *table[T]) get(v *View, key types.NamespacedName) (T, error) {
	var none T
	// No object has so long a name, and a row would keep it in memory.
	if len(key.Name) > validation.DNS1123SubdomainMaxLength {
		return none, nil
	}
	r := t.row(key)
	listed, err := v.metadata(t.gvk, key)
	if err != nil {
		return none, err
	}
	if listed == nil {
		r.content.Store(nil)
		return none, nil
	}
	held := r.content.Load()
	if held != nil && held.ResourceVersion == listed.ResourceVersion {
		return held.value, nil
	}
	read, err := t.live.Get(v.ctx, key.Namespace, key.Name)
	if err != nil || read == nil {
		return none, err
	}
	// Rendered files are remembered by their schema's address, so one version must keep one value.
	if held = r.content.Load(); held != nil && held.ResourceVersion == read.ResourceVersion {
		return held.value, nil
	}
	r.content.Store(read)
	return read.value, nil
}

func (t *table[T]) row(key types.NamespacedName) *row[T] {
	found, ok := t.rows.Load(key)
	if !ok {
		found, _ = t.rows.LoadOrStore(key, new(row[T]))
	}
	r := found.(*row[T])
	r.used.Store(time.Now().Unix())
	return r
}

func (t *table[T]) has(key types.NamespacedName) bool {
	_, found := t.rows.Load(key)
	return found
}

func (t *table[T]) forget(before time.Time) {
	for key, r := range t.rows.Range {
		if r.(*row[T]).used.Load() < before.Unix() {
			t.rows.Delete(key)
		}
	}
}

func keysOf(configMap *corev1.ConfigMap) *plan.Object {
	return plan.ConfigMapObject(configMap).WithoutValues()
}

type loadedSchema struct {
	schema *schema.Schema
	err    error
}

func loadSchema(config *v1alpha1.ConfigSchema) loadedSchema {
	s, err := schema.Load(config)
	if err != nil {
		return loadedSchema{err: fmt.Errorf("%w: %w", inject.ErrBadSchema, err)}
	}
	return loadedSchema{schema: s}
}

// Revision is what is known of the Secret under a revision's name.
type Revision struct {
	// Genuine is true if it is a revision that nobody can alter, and that is not being deleted.
	Genuine bool
	// Sum is a digest of its content.
	Sum [sha256.Size]byte
	// Unused is true while the controller is counting down to deleting it.
	Unused bool
}

// IsRevision reports whether a Secret is labelled as a revision.
func IsRevision(secret metav1.Object) bool {
	return secret.GetLabels()[v1alpha1.RevisionLabel] == secret.GetName()
}

func revisionIn(s *corev1.Secret) *Revision {
	content, found := s.Data[plan.ContentKey]
	_, unused := s.Annotations[v1alpha1.UnusedAnnotation]
	return &Revision{
		Genuine: found && IsRevision(s) && ptr.Deref(s.Immutable, false) && s.DeletionTimestamp == nil,
		Sum:     sha256.Sum256(content),
		Unused:  unused,
	}
}
