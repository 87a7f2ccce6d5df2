package importer

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
)

// Command is the flags of `inlay import`.
type Command struct {
	Options       Options
	Output        cli.Output
	ValuesFiles   []string
	Dir, Selector string
}

// Run imports the sources that args name, and prints the result.
func (c *Command) Run(cmd *cobra.Command, args []string) error {
	if err := cli.CheckName(c.Options.Name); err != nil {
		return err
	}
	if cmd.Flags().Changed("selector") {
		selector, err := metav1.ParseToLabelSelector(c.Selector)
		if err != nil {
			return cli.Usagef("--selector: %w", err)
		}
		c.Options.Selector = selector
	}
	values, err := c.readValues(cmd)
	switch {
	case err != nil:
		return err
	case len(args) == 0 && values != nil:
		return cli.Usagef("say which entries are files, as in nova=/etc/nova/nova.conf; "+
			"under conf the values have: %s", strings.Join(values.Entries(), ", "))
	case len(args) == 0:
		return cli.Usagef("name the files to import")
	}

	im := New(c.Options)
	var errs []error
	for _, arg := range args {
		errs = append(errs, c.add(cmd, im, values, arg))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return c.print(cmd, im)
}

// readValues returns nil without --values.
func (c *Command) readValues(cmd *cobra.Command) (*Values, error) {
	if len(c.ValuesFiles) == 0 {
		return nil, nil
	}
	values := new(Values)
	for _, file := range c.ValuesFiles {
		name, data, err := manifest.ReadFile(file, cmd.InOrStdin())
		if err != nil {
			return nil, err
		}
		if err := values.Merge(name, data); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (c *Command) add(cmd *cobra.Command, im *Importer, values *Values, arg string) error {
	source, target, _ := strings.Cut(arg, "=")
	switch {
	case target != "":
	case values != nil || source == "-":
		return cli.Usagef("say where %s goes, as in %[1]s=/etc/nova/nova.conf", source)
	case c.Dir == "":
		target = filepath.ToSlash(source)
	default:
		target = filepath.Base(source)
	}
	if !path.IsAbs(target) {
		if !path.IsAbs(c.Dir) {
			return cli.Usagef("say where %s goes in the container, with an absolute --dir or %[1]s=/PATH", source)
		}
		target = path.Join(c.Dir, target)
	}

	if values != nil {
		return named(source, im.AddValues(target, values, source))
	}
	name, content, err := manifest.ReadFile(source, cmd.InOrStdin())
	if err != nil {
		return err
	}
	return named(name, im.AddFile(target, content))
}

func named(name string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (c *Command) print(cmd *cobra.Command, im *Importer) error {
	configs, secret, err := im.Result()
	if err != nil {
		return cli.Usagef("%w", err)
	}
	var objects []jsontext.Value
	if secret != nil {
		object, err := cli.Encode(secret)
		if err != nil {
			return err
		}
		objects = append(objects, object)
	}
	for _, config := range configs {
		object, err := cli.Encode(config)
		if err != nil {
			return err
		}
		objects = append(objects, object)
	}
	for _, note := range im.Notes {
		cli.Stderr(cmd).Warnf("%s", note)
	}
	return cli.Stdout(cmd).Objects(objects, c.Output.JSON)
}
