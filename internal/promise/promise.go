package promise

import (
	"bytes"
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
)

// SystemNamespace is where Kratix keeps its Works, and runs promise pipelines unless told otherwise.
const SystemNamespace = "kratix-platform-system"

// RequestNamespace stands for the namespace of each request, where Kratix runs resource pipelines by default.
const RequestNamespace = ""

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

// Dependency is what the guard keeps of one static dependency. Dependencies are most of a Promise's bulk, so that is
// only a hash, unless the dependency is itself a Promise.
type Dependency struct {
	// hash tells whether it changed. The API server writes keys in order, so equal objects arrive as equal bytes.
	hash                     uint64
	promiseName, promiseJSON string
}

var seed = maphash.MakeSeed()

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (dep *Dependency) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	data, err := d.ReadValue()
	if err != nil {
		return err
	}
	*dep = Dependency{hash: maphash.Bytes(seed, data)}
	if !bytes.Contains(data, []byte(`"Promise"`)) {
		return nil
	}
	var object struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Name string `json:"name"`
		} `json:"metadata"`
	}
	// An object that does not decode this far is no Promise that a cluster would accept.
	_ = json.Unmarshal(data, &object, kratixDecoding)
	if object.Kind == "Promise" && strings.HasPrefix(object.APIVersion, Kratix.Group+"/") {
		dep.promiseName, dep.promiseJSON = cmp.Or(object.Metadata.Name, "(unnamed)"), string(data)
	}
	return nil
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
type Workflow string

// The workflows.
const (
	PromiseConfigure  Workflow = "promise.configure"
	PromiseDelete     Workflow = "promise.delete"
	ResourceConfigure Workflow = "resource.configure"
	ResourceDelete    Workflow = "resource.delete"
)

// IsResource reports whether the workflow runs for a request, and not for the Promise.
func (w Workflow) IsResource() bool { return w == ResourceConfigure || w == ResourceDelete }

// Type returns "promise" or "resource".
func (w Workflow) Type() string {
	if w.IsResource() {
		return "resource"
	}
	return "promise"
}

// Action returns "configure" or "delete".
func (w Workflow) Action() string {
	if w == PromiseDelete || w == ResourceDelete {
		return "delete"
	}
	return "configure"
}

// Pipelines yields every pipeline with its workflow.
func (s *Spec) Pipelines() iter.Seq2[Workflow, *Pipeline] {
	return func(yield func(Workflow, *Pipeline) bool) {
		for _, list := range []struct {
			workflow  Workflow
			pipelines []Pipeline
		}{
			{PromiseConfigure, s.Workflows.Promise.Configure},
			{PromiseDelete, s.Workflows.Promise.Delete},
			{ResourceConfigure, s.Workflows.Resource.Configure},
			{ResourceDelete, s.Workflows.Resource.Delete},
		} {
			for i := range list.pipelines {
				if !yield(list.workflow, &list.pipelines[i]) {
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

// kratixDecoding reads keys as Kratix's decoder does: in any case, with dashes and underscores counting,
// the last of several winning.
var kratixDecoding = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true),
	jsonv1.MatchCaseSensitiveDelimiter(true),
	jsontext.AllowDuplicateNames(true),
)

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
			reflect.String: "a string; quote it", reflect.Slice: "a list",
			reflect.Bool: "true or false", reflect.Int32: "a whole number",
		}[wrong.GoType.Kind()], want)
	}
	return fmt.Errorf("%s must be %s", cmp.Or(field, "the document"), want)
}

// Namespace returns where a workflow's pipelines run, and so find their ConfigMaps and pull secrets.
func (s *Spec) Namespace(w Workflow) string {
	switch namespace := s.Workflows.Config.PipelineNamespace; {
	case namespace != "":
		return namespace
	case w.IsResource():
		return RequestNamespace
	default:
		return SystemNamespace
	}
}

// Allowed returns the reason that the Promise gives for being admitted whatever it reads, if any.
func (p *Promise) Allowed() string {
	return strings.TrimSpace(p.Metadata.Annotations[v1alpha1.AllowStaticDependenciesAnnotation])
}

// Equivalent reports whether two versions of a Promise agree in all that the guard looks at.
// Missing and empty are alike.
func (p *Promise) Equivalent(other *Promise) bool {
	return p.Allowed() == other.Allowed() && slices.Equal(p.Spec.Dependencies, other.Spec.Dependencies) &&
		equality.Semantic.DeepEqual(p.Spec.Workflows, other.Spec.Workflows)
}

// Compact returns an equivalent copy without the other annotations, in one of which kubectl stores the whole Promise.
func (p *Promise) Compact() *Promise {
	compact := *p
	compact.Metadata.Annotations = map[string]string{v1alpha1.AllowStaticDependenciesAnnotation: p.Allowed()}
	return &compact
}

// Size returns about how many bytes a compact Promise holds.
func (p *Promise) Size() int {
	workflows, _ := json.Marshal(p.Spec.Workflows) // They came from JSON.
	size := len(workflows)
	for _, d := range p.Spec.Dependencies {
		size += len(d.promiseJSON)
	}
	return size
}
