package plan

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// ErrMisshapen marks the error of a spec that is not a pod's.
var ErrMisshapen = errors.New("decoding the pod's spec")

// The API server gives each pod a volume for its service account's token, named with this prefix and five random letters.
const (
	tokenPrefix = "kube-api-access-"
	tokenLength = len(tokenPrefix) + 5
)

// Outline is a pod whose spec is decoded only when it has to be planned. Few have to: most pods
// concern no config, and most of the others are replicas of one that was planned just before.
type Outline struct {
	Metadata

	spec []byte
	// token is the name of the token's volume, or empty.
	token []byte
	pod   *Pod
}

// NewOutline returns the outline of a pod. It holds on to spec, which is JSON or empty.
func NewOutline(metadata Metadata, spec []byte) *Outline {
	o := &Outline{Metadata: metadata, spec: spec}
	if at := bytes.Index(spec, []byte(tokenPrefix)); at >= 0 && at+tokenLength < len(spec) {
		if name := spec[at : at+tokenLength]; !bytes.ContainsAny(name, `"\`) {
			o.token = name
		}
	}
	return o
}

// Pod decodes the pod, once.
func (o *Outline) Pod() (*Pod, error) {
	if o.pod != nil {
		return o.pod, nil
	}
	pod := &Pod{Metadata: o.Metadata}
	if len(o.spec) > 0 {
		if err := json.Unmarshal(o.spec, &pod.Spec, lenient); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrMisshapen, err)
		}
	}
	o.pod = pod
	return pod, nil
}

var templateSeed = maphash.MakeSeed()

// Template is a hash of all that planning reads, but for the name of the token's volume. Thus it is the same for replicas.
func (o *Outline) Template() uint64 {
	var labels uint64
	for key, value := range o.Labels {
		labels += maphash.Comparable(templateSeed, [2]string{key, value})
	}
	var h maphash.Hash
	h.SetSeed(templateSeed)
	maphash.WriteComparable(&h, labels)
	maphash.WriteComparable(&h, [2]bool{o.Annotations == nil, o.Exempt()})
	maphash.WriteComparable(&h, o.Annotation())
	rest := o.spec
	for found := len(o.token) > 0; found; {
		var before []byte
		before, rest, found = bytes.Cut(rest, o.token)
		h.Write(before)
		h.WriteByte(0)
	}
	h.Write(rest)
	return h.Sum64()
}

// Typical says whether the patch and warnings that were planned for this pod hold for all pods of its Template.
func (o *Outline) Typical(patch []byte, warnings []string) bool {
	// A record has digests of mounts, and so perhaps of the token's.
	if o.Annotation() != "" {
		return false
	}
	if len(o.token) == 0 {
		return true
	}
	token := string(o.token)
	if bytes.Contains(patch, []byte(tokenPrefix)) || slices.ContainsFunc(warnings, func(w string) bool { return strings.Contains(w, token) }) {
		return false
	}
	// The name must be only a volume's, and not, say, a Secret's as well.
	uses := 0
	if slices.ContainsFunc(o.pod.Spec.Volumes, func(v volume) bool { return v.Name == token }) {
		uses++
	}
	for _, c := range slices.Concat(o.pod.Spec.InitContainers, o.pod.Spec.Containers) {
		for _, m := range c.Mounts {
			if m.Name == token {
				uses++
			}
		}
	}
	return uses == bytes.Count(o.spec, o.token)
}
