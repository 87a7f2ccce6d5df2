package promise_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
)

const (
	file   = kratix.StaticFile
	dir    = "/kratix/output/static"
	object = "/kratix/input/object.yaml"
)

// pipeline is a test case: one pipeline, and the image that its containers use.
type pipeline struct {
	name string
	// One of these says what runs: a script at /run in the image, the image's own command, inline scripts, or a
	// pipeline's spec with IMAGE for the image.
	script string
	config v1.Config
	inline []string
	spec   string

	files          kratix.Files
	upper          kratix.Files // a second layer
	configMaps     configMaps
	workflow       string
	noDependencies bool
	// at is where the first finding should be, if that is to be checked.
	at string
}

func lines(code ...string) string  { return strings.Join(code, "\n") + "\n" }
func sh(code ...string) string     { return "#!/bin/sh\n" + lines(code...) }
func python(code ...string) string { return "#!/usr/bin/env python3\n" + lines(code...) }
func ruby(code ...string) string   { return "#!/usr/bin/env ruby\n" + lines(code...) }
func node(code ...string) string   { return "#!/usr/bin/env node\n" + lines(code...) }
func compiled(text string) string  { return "\x7fELF\x00\x00" + text + "\x00" }

func cmd(argv ...string) v1.Config { return v1.Config{Cmd: argv} }

// container returns a pipeline's spec with one container of the image. Each of fields is an entry of a flow mapping.
func container(fields ...string) string {
	return "containers: [{name: c, image: IMAGE, " + strings.Join(fields, ", ") + "}]"
}

// bash makes a test case of each script.
func bash(scripts map[string]string) []pipeline {
	var pipelines []pipeline
	for name, script := range scripts {
		pipelines = append(pipelines, pipeline{name: name, script: lines("#!/bin/bash", script)})
	}
	return pipelines
}

type configMaps map[string]map[string]string

func (c configMaps) ConfigMap(_ context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	if data, ok := c[name]; ok && namespace == promise.SystemNamespace {
		return &corev1.ConfigMap{Data: data}, nil
	}
	return nil, promise.ErrNotFound
}

func (configMaps) Secret(context.Context, string, string) (*corev1.Secret, error) {
	return nil, promise.ErrNotFound
}

func (configMaps) Deployments(context.Context) ([]appsv1.Deployment, error) { return nil, nil }

func decode(t testing.TB, text string) *promise.Promise {
	t.Helper()
	documents, err := manifest.Parse("promise.yaml", []byte(text))
	must.Do(t, err)
	p, err := promise.Decode(documents[0].JSON)
	must.Do(t, err)
	return p
}

// expect checks that each pipeline, with its image in a registry, gets the verdict.
func expect(t *testing.T, want promise.Verdict, pipelines []pipeline) {
	t.Helper()
	registry := kratix.StartRegistry(t, "127.0.0.1")
	fetcher := image.NewFetcher(image.Options{Hosts: image.Hosts{"127.0.0.1"}})
	for i, p := range pipelines {
		t.Run(p.name, func(t *testing.T) {
			layers := []kratix.Files{p.files}
			if p.script != "" {
				p.config.Cmd, layers = []string{"/run"}, append(layers, kratix.Files{"/run": p.script})
			}
			if p.upper != nil {
				layers = append(layers, p.upper)
			}
			reference := registry.Push(t, fmt.Sprint("case", i), kratix.Image(t, p.config, layers...))
			spec := cmp.Or(strings.ReplaceAll(p.spec, "IMAGE", `"`+reference+`"`), kratix.Using(reference))
			if p.inline != nil {
				spec = kratix.Running(reference, p.inline...)
			}
			checker := promise.Checker{Images: fetcher, Objects: p.configMaps}
			checked := decode(t, kratix.Promise("cache", cmp.Or(p.workflow, "promise.configure"), spec))
			if p.noDependencies {
				checked.Spec.Dependencies = nil
			}
			report := checker.Check(t.Context(), checked)
			if report.Verdict != want || p.at != "" && report.Findings[0].Where() != p.at {
				t.Errorf("got %s, want %s at %q; findings: %v", report.Verdict, want, p.at, report.Findings)
			}
		})
	}
}
