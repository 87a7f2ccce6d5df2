package main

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
	"github.com/inlay-k8s/inlay/internal/cli/importer"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
)

type importFlags struct {
	options       importer.Options
	output        cli.Output
	values        []string
	dir, selector string
}

func newImportCommand() *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:   "import --name NAME SOURCE[=PATH]...",
		Short: "Print a PodConfig made from config files or openstack-helm values",
		Long: `Print a PodConfig made from existing config files, or from the values of an openstack-helm chart.

Each SOURCE is a file (- for stdin) or, with --values, an entry under the values' conf, such as nova or
plugins.ml2_conf. PATH is where it goes in the container; a relative one lies in --dir, and for a file the default
is its own name. The file's key under conf follows from PATH (nova.conf is nova_conf), and so does its format.

A file is imported whole, on an empty base, and means the same afterwards; comments are not kept. Values are
laid on the file that the chart mounts, so that what its templates compute stays; their nulls and empty placeholders
are left out. Each host and label under conf.overrides becomes a further PodConfig, with a nodeSelector.

Whatever looks like a credential goes into a Secret, NAME-credentials, that is printed first.
This goes by names such as password and by URLs, so read the PodConfig before you share it.`,
		Example: `  # Files, as they would go into /etc/nova
  inlay import --name nova -l application=nova --dir /etc/nova nova.conf api-paste.ini policy.yaml

  # A file from a running container
  kubectl exec deploy/nova-conductor -- cat /etc/nova/nova.conf |
    inlay import --name nova -l application=nova -- -=/etc/nova/nova.conf

  # Your overrides of openstack-helm's chart
  inlay import --name nova -l application=nova --values overrides.yaml --dir /etc/nova \
    nova=nova.conf paste=api-paste.ini logging=logging.conf policy=policy.yaml --schema nova_conf=nova`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.options.Name, "name", "", "`name` of the PodConfig (required)")
	flags.StringVarP(&f.options.Namespace, "namespace", "n", "", "`name` of its namespace")
	flags.StringVarP(&f.selector, "selector", "l", "",
		"`labels` of the pods that get it (default: only pods labelled inlay.dev/require=NAME)")
	flags.StringVar(&f.dir, "dir", "", "`directory` in the container that relative paths lie in")
	flags.StringArrayVar(&f.values, "values", nil, "openstack-helm values `file`; may be repeated, and later ones win")
	flags.StringToStringVar(&f.options.Formats, "format", nil, "give a file a format, as `key=format`")
	flags.StringToStringVar(&f.options.Schemas, "schema", nil, "give a file a ConfigSchema, as `key=name`")
	cmd.Flag("format").DefValue, cmd.Flag("schema").DefValue = "", ""
	f.output.AddFlag(cmd, "yaml")
	return cmd
}

func (f *importFlags) run(cmd *cobra.Command, args []string) error {
	if err := checkName(f.options.Name); err != nil {
		return err
	}
	if cmd.Flags().Changed("selector") {
		var err error
		if f.options.Selector, err = metav1.ParseToLabelSelector(f.selector); err != nil {
			return cli.Usagef("--selector: %w", err)
		}
	}
	values, err := f.readValues(cmd)
	switch {
	case err != nil:
		return err
	case len(args) == 0 && values != nil:
		return cli.Usagef("say which entries are files, as in nova=/etc/nova/nova.conf; "+
			"under conf the values have: %s", strings.Join(values.Entries(), ", "))
	case len(args) == 0:
		return cli.Usagef("name the files to import")
	}

	im := importer.New(f.options)
	var errs []error
	for _, arg := range args {
		errs = append(errs, f.add(cmd, im, values, arg))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return f.print(cmd, im)
}

// readValues returns nil without --values.
func (f *importFlags) readValues(cmd *cobra.Command) (*importer.Values, error) {
	if len(f.values) == 0 {
		return nil, nil
	}
	values := new(importer.Values)
	for _, file := range f.values {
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

func (f *importFlags) add(cmd *cobra.Command, im *importer.Importer, values *importer.Values, arg string) error {
	source, target, _ := strings.Cut(arg, "=")
	switch {
	case target != "":
	case values != nil || source == "-":
		return cli.Usagef("say where %s goes, as in %[1]s=/etc/nova/nova.conf", source)
	case f.dir == "":
		target = filepath.ToSlash(source)
	default:
		target = filepath.Base(source)
	}
	if !path.IsAbs(target) {
		if !path.IsAbs(f.dir) {
			return cli.Usagef("say where %s goes in the container, with an absolute --dir or %[1]s=/PATH", source)
		}
		target = path.Join(f.dir, target)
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

func (f *importFlags) print(cmd *cobra.Command, im *importer.Importer) error {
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
	return cli.Stdout(cmd).Objects(objects, f.output.JSON)
}
