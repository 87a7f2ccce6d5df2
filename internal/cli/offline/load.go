package offline

import (
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/bundle"
	"github.com/inlay-k8s/inlay/internal/cli/setflag"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/render"
)

// Overlays are the flags that add to the documents, as they were typed.
type Overlays struct {
	Set, SetString []string
	// Bases are PATH=FILE.
	Bases []string
}

// Load reads the files into a bundle, and prints the warnings about them.
func Load(cmd *cobra.Command, files cli.Files, overlays Overlays, options bundle.Options) (*bundle.Bundle, error) {
	for i, text := range slices.Concat(overlays.Set, overlays.SetString) {
		assignments, err := setflag.Parse(text, i >= len(overlays.Set))
		if err != nil {
			return nil, cli.Usagef("--set: %w", err)
		}
		options.Set = append(options.Set, assignments...)
	}
	options.Bases = map[string][]byte{}
	for _, flag := range overlays.Bases {
		at, file, _ := strings.Cut(flag, "=")
		if !path.IsAbs(at) || file == "" {
			return nil, cli.Usagef("--base %s: write PATH=FILE, where PATH is the absolute path in the container", flag)
		}
		content, err := readBase(file)
		if err != nil {
			return nil, fmt.Errorf("--base: %w", err)
		}
		options.Bases[path.Clean(at)] = content
	}
	documents, err := files.Load(cmd)
	if err != nil {
		return nil, err
	}
	b, err := bundle.New(documents, options)
	if err != nil {
		return nil, err
	}
	for _, note := range b.Notes {
		cli.Stderr(cmd).Warnf("%s", note)
	}
	return b, nil
}

func readBase(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, render.MaxBytes+1))
	if len(content) > render.MaxBytes {
		return nil, fmt.Errorf("%s is over the limit of 1 MiB", name)
	}
	return content, err
}

// Report prints the warnings, and returns the refusals.
func Report(cmd *cobra.Command, findings podconfig.Findings) error {
	for _, f := range findings {
		if f.Severity == podconfig.Warning {
			cli.Stderr(cmd).Warnf("%s", f)
		}
	}
	return findings.Err()
}
