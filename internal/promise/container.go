package promise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/promise/evidence"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/internal/promise/shell"
)

// assemble puts a container together as Kratix and the kubelet would, and notes where it names the static
// dependencies. im is nil if the image is not known.
func (s *step) assemble(ctx context.Context, im *image.Image, objects *objectCache) shell.Container {
	c := shell.Container{ImageUnknown: im == nil}
	if c.ImageUnknown {
		im = &image.Image{}
	}
	c.Dir = path.Join("/", im.Config.WorkingDir)
	env := s.environment(ctx, objects)
	c.EnvIncomplete = c.ImageUnknown || env.incomplete
	files := s.mount(ctx, im, env, objects)
	c.Files, c.Provided = files, files.writeLevel()
	c.Argv = s.command(im.Config, !c.ImageUnknown, env)

	// The image's variables reach the process, but not $(VAR).
	c.Env = env.vars
	for _, pair := range im.Config.Env {
		name, value, _ := strings.Cut(pair, "=")
		if _, ok := c.Env[name]; !ok {
			at := evidence.Position{File: "image ENV " + name, Line: 1, InImage: true}
			c.Env[name] = shell.Value{Text: value, At: at}
		}
	}

	s.mentions = files.mentions()
	for _, v := range slices.AppendSeq(slices.Clone(c.Argv), maps.Values(c.Env)) {
		s.mentions[v.At.File] = evidence.FindMention([]byte(v.Text))
	}
	return c
}

// command combines the container's command and args with the image's entrypoint and command.
func (s *step) command(config image.Config, isKnown bool, env *environment) []shell.Value {
	values := func(field string, inImage bool, texts []string) []shell.Value {
		out := make([]shell.Value, len(texts))
		for i, text := range texts {
			if !inImage {
				text = env.expand(text)
			}
			at := evidence.Position{File: fmt.Sprintf("%s[%d]", field, i), Line: 1, InImage: inImage}
			out[i] = shell.Value{Text: text, At: at}
		}
		return out
	}
	args := values("args", false, s.container.Args)
	switch {
	case len(s.container.Command) > 0:
		return append(values("command", false, s.container.Command), args...)
	case isKnown && len(args) > 0:
		return append(values("image ENTRYPOINT", true, config.Entrypoint), args...)
	case isKnown:
		return append(values("image ENTRYPOINT", true, config.Entrypoint), values("image CMD", true, config.Cmd)...)
	case len(args) > 0 && shellOptions.MatchString(args[0].Text):
		return append([]shell.Value{{Text: "sh"}}, args...)
	case len(args) > 0 && programName.MatchString(args[0].Text):
		return args // Most images have no entrypoint, or one that runs its arguments.
	}
	return append([]shell.Value{{Text: evidence.Unknown}}, args...)
}

var (
	shellOptions = regexp.MustCompile(`^-[eux]*c[eux]*$`)
	programName  = regexp.MustCompile(`^([\w./-]*/)?\w[\w-]*(\.(sh|py|rb|\d+))?$`)
)

// environment is the variables that the kubelet gives a container.
type environment struct {
	vars map[string]shell.Value
	// incomplete says that there may be others, from a source that was not read.
	incomplete bool
	// room is how many more bytes $(VAR) may add, since each variable can double the last.
	room int
}

// runTimeVariables are those of Kratix's variables whose values the guard does not know.
var runTimeVariables = []string{
	"KRATIX_OBJECT_KIND", "KRATIX_OBJECT_GROUP", "KRATIX_OBJECT_VERSION", "KRATIX_OBJECT_NAME",
	"KRATIX_OBJECT_NAMESPACE", "KRATIX_CRD_PLURAL", "KRATIX_CLUSTER_SCOPED", "KRATIX_DRY_RUN",
}

func (s *step) environment(ctx context.Context, objects *objectCache) *environment {
	env := &environment{vars: map[string]shell.Value{}, room: 4 << 20}
	set := func(name, value string) {
		env.vars[name] = shell.Value{Text: value, At: evidence.Position{File: "env " + name, Line: 1}}
	}
	for _, from := range s.container.EnvFrom {
		var data map[string]string
		if ref := from.ConfigMapRef; ref != nil {
			data = s.configMap(ctx, objects, ref.Name, ref.Optional)
		}
		env.incomplete = env.incomplete || data == nil
		for key, value := range data {
			set(from.Prefix+key, value)
		}
	}
	set("KRATIX_WORKFLOW_TYPE", s.workflow.Type())
	set("KRATIX_WORKFLOW_ACTION", s.workflow.Action())
	set("KRATIX_PROMISE_NAME", cmp.Or(s.scope.promise.Metadata.Name, evidence.Unknown))
	set("KRATIX_PIPELINE_NAME", s.pipeline.Metadata.Name)
	for _, name := range runTimeVariables {
		set(name, evidence.Unknown)
	}
	for _, v := range s.container.Env {
		set(v.Name, s.valueOf(ctx, v, env, objects))
	}
	return env
}

func (s *step) valueOf(ctx context.Context, v corev1.EnvVar, env *environment, objects *objectCache) string {
	if v.ValueFrom == nil {
		return env.expand(v.Value)
	}
	if ref := v.ValueFrom.ConfigMapKeyRef; ref != nil {
		if value, ok := s.configMap(ctx, objects, ref.Name, ref.Optional)[ref.Key]; ok {
			return value
		}
	}
	return evidence.Unknown
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(VAR) as Kubernetes does: $$ is a dollar sign, and a name that is not set stays as it is.
func (e *environment) expand(text string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		v, ok := e.vars[match[2:len(match)-1]]
		if !ok {
			return match
		}
		e.room -= len(v.Text)
		if e.room < 0 {
			return evidence.Unknown
		}
		return v.Text
	})
}

// configMap returns a ConfigMap's data, or nil with a warning, since it may hold a script.
func (s *step) configMap(ctx context.Context, objects *objectCache, name string, optional *bool) map[string]string {
	key := s.objectKey(name)
	data, err := objects.configMap(ctx, key)
	if err == nil || errors.Is(err, ErrNotFound) && optional != nil && *optional {
		return data
	}
	if !slices.Contains(s.unreadConfigMaps, name) && len(s.unreadConfigMaps) < maxObjects {
		s.unreadConfigMaps = append(s.unreadConfigMaps, name)
		s.addProblem(NotAnalysed, ctx.Err() != nil, "ConfigMap %s was not checked: %v", key, err)
	}
	return nil
}
