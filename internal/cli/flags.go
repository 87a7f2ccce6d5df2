package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inlay-k8s/inlay/internal/cli/manifest"
)

// Files is the repeatable -f flag.
type Files struct{ Paths []string }

// AddFlag adds -f to a command. what says what the files hold.
func (f *Files) AddFlag(cmd *cobra.Command, what string) {
	cmd.Flags().StringArrayVarP(&f.Paths, "filename", "f", nil,
		"`file`, directory or - that holds "+what+"; may be repeated")
}

// Require reports giving no -f as wrong usage.
func (f *Files) Require() error {
	if len(f.Paths) == 0 {
		return Usagef("name the input with -f FILE, -f DIRECTORY or -f -")
	}
	return nil
}

// Load reads the objects in the files, of which there must be some.
func (f *Files) Load(cmd *cobra.Command) ([]manifest.Document, error) {
	if err := f.Require(); err != nil {
		return nil, err
	}
	return manifest.Load(f.Paths, cmd.InOrStdin())
}

// Output is the -o flag.
type Output struct {
	// JSON is true after -o json.
	JSON bool

	usual string
}

// AddFlag adds -o to a command. usual names its default format, "text" or "yaml".
func (o *Output) AddFlag(cmd *cobra.Command, usual string) {
	o.usual = usual
	cmd.Flags().VarP(o, "output", "o", "output format: "+usual+" or json")
	formats := cobra.FixedCompletions([]string{usual, "json"}, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", formats))
}

// Print writes a command's result: as JSON after -o json, and otherwise as its text.
func (o *Output) Print(cmd *cobra.Command, result fmt.Stringer) error {
	if o.JSON {
		return Stdout(cmd).JSON(result)
	}
	Stdout(cmd).Printf("%s", result)
	return nil
}

// Set implements pflag.Value.
func (o *Output) Set(format string) error {
	if format != o.usual && format != "json" {
		return errors.New("use " + o.usual + " or json")
	}
	o.JSON = format == "json"
	return nil
}

func (o *Output) String() string {
	if o.JSON {
		return "json"
	}
	return o.usual
}

// Type implements pflag.Value.
func (*Output) Type() string { return "format" }

// CheckName checks the --name of an object that a command prints.
func CheckName(name string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return Usagef("--name needs a Kubernetes name: lower-case letters, digits, - and .")
	}
	return nil
}
