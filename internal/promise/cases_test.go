package promise_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/inlay-k8s/inlay/internal/promise"
	"github.com/inlay-k8s/inlay/internal/promise/image"
	"github.com/inlay-k8s/inlay/test/kratix"
	"github.com/inlay-k8s/inlay/test/must"
)

// Each directory in testdata is a Promise and its image.
func TestWholeImages(t *testing.T) {
	registry := kratix.StartRegistry(t, "127.0.0.1")
	checker := promise.Checker{Images: image.NewFetcher(image.Options{Hosts: image.Hosts{registry.Host}})}
	for name, want := range map[string]struct {
		verdict promise.Verdict
		at      string
	}{
		"reader-ansible-playbook":    {promise.Warn, "/ansible/site.yml:4"},
		"reader-getopts":             {promise.Warn, "command[2]:1"},
		"reader-py-sdk-spec-deps":    {promise.Reject, "/app/pipeline.py:5"},
		"reader-terraform":           {promise.Warn, "/tf/main.tf:2"},
		"innocent-py-sdk-then-yq":    {promise.Warn, "/app/pipeline.py:4"},
		"innocent-terraform-then-yq": {promise.Warn, "/usr/bin/pipeline.sh:5"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join("testdata", name)
			registry.Push(t, name, buildImage(t, dir))
			text, err := os.ReadFile(filepath.Join(dir, "promise.yaml"))
			must.Do(t, err)
			report := checker.Check(t.Context(), decode(t, strings.ReplaceAll(string(text), "localhost", registry.Host)))
			if report.Verdict != want.verdict || report.Findings[0].Where() != want.at {
				t.Errorf("got %s %v, want %v", report.Verdict, report.Findings, want)
			}
		})
	}
}

// buildImage makes an image of dir/rootfs, with the settings in dir/Containerfile.
func buildImage(t *testing.T, dir string) v1.Image {
	t.Helper()
	recipe, err := os.ReadFile(filepath.Join(dir, "Containerfile"))
	must.Do(t, err)
	var config v1.Config
	for line := range strings.Lines(string(recipe)) {
		instruction, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch instruction {
		case "ENV":
			config.Env = append(config.Env, value)
		case "WORKDIR":
			config.WorkingDir = value
		case "CMD":
			must.Do(t, json.Unmarshal([]byte(value), &config.Cmd))
		}
	}
	files, root := kratix.Files{}, os.DirFS(filepath.Join(dir, "rootfs"))
	must.Do(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, path)
		files["/"+path] = string(content)
		return err
	}))
	return kratix.Image(t, config, files)
}
