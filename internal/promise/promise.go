package promise

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/promise/evidence"
)

// SystemNamespace is where Kratix keeps its Works, and runs promise pipelines unless told otherwise.
const SystemNamespace = "kratix-platform-system"

// Kratix is the API group and version of Promises, PromiseRevisions and Works.
var Kratix = schema.GroupVersion{Group: "platform.kratix.io", Version: "v1alpha1"}

// Promise holds the few fields of Kratix's resource that the guard needs.
type Promise struct {
	Metadata Metadata `json:"metadata"`
	Spec     Spec     `json:"spec"`
}

// Metadata is the part of an object's metadata that the guard needs.
type Metadata struct {
	Name              string            `json:"name"`
	UID               types.UID         `json:"uid"`
	Annotations       map[string]string `json:"annotations"`
	DeletionTimestamp string            `json:"deletionTimestamp"`
}

// Spec is a Promise's spec, or the copy of it in a PromiseRevision.
type Spec struct {
	Dependencies []Dependency `json:"dependencies"`
	Workflows    Workflows    `json:"workflows"`
}

// Dependency is a hash of one static dependency's JSON. They are most of a Promise's bulk, and all that matters
// is whether they change. The API server writes keys in order, so equal objects reach the webhook as equal bytes.
type Dependency uint64

var seed = maphash.MakeSeed()

// UnmarshalJSONFrom hashes the object without looking at its fields.
func (hash *Dependency) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	data, err := d.ReadValue()
	*hash = Dependency(maphash.Bytes(seed, data))
	return err
}

// Workflows holds a Promise's pipelines.
type Workflows struct {
	Config struct {
		PipelineNamespace string `json:"pipelineNamespace"`
	} `json:"config"`
	Promise  Actions `json:"promise"`
	Resource Actions `json:"resource"`
}

// Actions holds the pipelines of one type of workflow.
type Actions struct {
	Configure []Pipeline `json:"configure"`
	Delete    []Pipeline `json:"delete"`
}

// Workflow is one of a Promise's four lists of pipelines.
type Workflow struct {
	// Type is "promise" or "resource", and Action "configure" or "delete".
	Type, Action string
}

func (w Workflow) String() string { return w.Type + "." + w.Action }

// Pipelines yields every pipeline with its workflow.
func (s *Spec) Pipelines() iter.Seq2[Workflow, *Pipeline] {
	return func(yield func(Workflow, *Pipeline) bool) {
		for _, list := range []struct {
			Workflow
			pipelines []Pipeline
		}{
			{Workflow{"promise", "configure"}, s.Workflows.Promise.Configure},
			{Workflow{"promise", "delete"}, s.Workflows.Promise.Delete},
			{Workflow{"resource", "configure"}, s.Workflows.Resource.Configure},
			{Workflow{"resource", "delete"}, s.Workflows.Resource.Delete},
		} {
			for i := range list.pipelines {
				if !yield(list.Workflow, &list.pipelines[i]) {
					return
				}
			}
		}
	}
}

// Pipeline is a list of containers that run in order, in one pod.
type Pipeline struct {
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Containers       []Container                   `json:"containers"`
		Volumes          []corev1.Volume               `json:"volumes"`
		ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets"`
		NodeSelector     map[string]string             `json:"nodeSelector"`
	} `json:"spec"`
}

// Container is one step of a Pipeline.
type Container struct {
	Name         string                 `json:"name"`
	Image        string                 `json:"image"`
	Command      []string               `json:"command"`
	Args         []string               `json:"args"`
	Env          []corev1.EnvVar        `json:"env"`
	EnvFrom      []corev1.EnvFromSource `json:"envFrom"`
	VolumeMounts []corev1.VolumeMount   `json:"volumeMounts"`
}

// IsEmitter reports whether this is the container that a migration adds.
func (c *Container) IsEmitter() bool { return slices.Equal(c.Command, []string{evidence.Emitter}) }

// kratixDecoding reads keys as Kratix's decoder does: in any case, with dashes and underscores counting, the last of several winning.
var kratixDecoding = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true), jsontext.AllowDuplicateNames(true))

// Decode reads a Promise from JSON.
func Decode(data []byte) (*Promise, error) {
	var p Promise
	if err := json.Unmarshal(data, &p, kratixDecoding); err != nil {
		return nil, describeDecodeError(err)
	}
	return &p, nil
}

// describeDecodeError names the field that is wrong, and no Go type.
func describeDecodeError(err error) error {
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	field := strings.Join(slices.Collect(wrong.JSONPointer.Tokens()), ".")
	want := "an object"
	if wrong.GoType != nil {
		want = cmp.Or(map[reflect.Kind]string{
			reflect.String: "a string; quote it", reflect.Slice: "a list", reflect.Bool: "true or false", reflect.Int32: "a whole number",
		}[wrong.GoType.Kind()], want)
	}
	return fmt.Errorf("%s must be %s", cmp.Or(field, "the document"), want)
}

// Namespace returns where the Promise's pipelines find their ConfigMaps and pull secrets.
func (s *Spec) Namespace() string {
	return cmp.Or(s.Workflows.Config.PipelineNamespace, SystemNamespace)
}

// Allowed returns the reason that the Promise gives for being admitted whatever it reads, if any.
func (p *Promise) Allowed() string {
	return strings.TrimSpace(p.Metadata.Annotations[v1alpha1.AllowStaticDependenciesAnnotation])
}

// Equivalent reports whether two versions of a Promise agree in all that the guard looks at. Missing and empty are alike.
func (p *Promise) Equivalent(other *Promise) bool {
	return p.Allowed() == other.Allowed() && slices.Equal(p.Spec.Dependencies, other.Spec.Dependencies) &&
		equality.Semantic.DeepEqual(p.Spec.Workflows, other.Spec.Workflows)
}

// Compact returns a copy that is judged alike and is cheap to keep: kubectl stores the whole Promise in an annotation.
func (p *Promise) Compact() *Promise {
	compact := *p
	compact.Metadata.Annotations = map[string]string{v1alpha1.AllowStaticDependenciesAnnotation: p.Allowed()}
	return &compact
}

// Size returns about how many bytes a compact Promise holds.
func (p *Promise) Size() int {
	workflows, _ := json.Marshal(p.Spec.Workflows) // They came from JSON.
	return len(workflows)
}
