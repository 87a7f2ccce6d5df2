package tenantfile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/cli"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/zuul/gitrepo"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants"
)

// Checker checks a tenant file as the Job would, and prints the result. Any of its paths may be "-", for Stdin.
type Checker struct {
	// ConfigFiles hold the ZuulTenantConfig whose settings to use, and ConfigName chooses among several.
	ConfigFiles []string
	ConfigName  string
	// Overrides holds the fields of the spec that flags have set.
	Overrides v1alpha1.ZuulTenantConfigSpec
	// Connections are those in zuul.conf. If nil, they come from zuul-web.
	Connections []string
	// Against is the path of an earlier tenant file to compare with.
	Against string
	// AllowRemovals accepts any removal from that file.
	AllowRemovals bool
	// Since is the git revision after which a commit's message may approve a removal.
	// Empty means HEAD's first parent.
	Since string
	// JSON prints a Report instead of text.
	JSON bool

	Stdin          io.Reader
	Stdout, Stderr *cli.Printer
}

// Report is the result of a check.
type Report struct {
	Accepted bool             `json:"accepted"`
	Tenants  int              `json:"tenants"`
	Projects int              `json:"projects"`
	Faults   tenants.Findings `json:"faults"`
	Warnings tenants.Findings `json:"warnings"`
	Changes  *tenants.Changes `json:"changes,omitzero"`
}

// Check checks the tenant file at path.
func (c *Checker) Check(ctx context.Context, path string) error {
	options, err := c.options(ctx)
	if err != nil {
		return err
	}
	name, data, err := manifest.ReadFile(path, c.Stdin)
	if err != nil {
		return err
	}
	file, err := tenants.Check(name, data, options)
	err = c.report(file, err, filepath.Dir(path), c.Stdout)
	if err != nil || c.JSON {
		return err
	}
	c.Stdout.Printf("%s: valid, with %s\n", name, file.Summary())
	return nil
}

// Generate prints the tenant file of the working tree at dir, unless it is refused. mainURL is tenants.Options.MainURL.
func (c *Checker) Generate(ctx context.Context, dir, mainURL string) error {
	options, err := c.options(ctx)
	if err != nil {
		return err
	}
	options.MainURL = mainURL
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := tenants.Generate(ctx, root.FS(), options)
	err = c.report(file, err, dir, c.Stderr)
	if err != nil || c.JSON {
		return err
	}
	return c.Stdout.Data(file.Data)
}

// report takes the result of a check, compares the file with Against, and prints the warnings and the changes.
// In text, the changes go to diff. It returns the reason to refuse the file, if there is one.
func (c *Checker) report(file *tenants.File, err error, dir string, diff *cli.Printer) error {
	var report Report
	if err == nil {
		report = Report{Tenants: len(file.Tenants), Projects: file.ProjectCount(), Warnings: file.Warnings}
		report.Changes, err = c.compare(file, dir)
	}
	if c.JSON {
		report.Accepted, report.Faults = err == nil, findingsOf(err)
		return errors.Join(err, c.Stdout.JSON(report))
	}
	for _, warning := range report.Warnings {
		c.Stderr.Warnf("%s", warning)
	}
	if report.Changes != nil {
		diff.Diff(report.Changes.String())
	}
	return err
}

func findingsOf(err error) tenants.Findings {
	findings, ok := errors.AsType[tenants.Findings](err)
	if err != nil && !ok {
		return tenants.Findings{{Message: err.Error()}}
	}
	return findings
}

// compare returns the changes from Against, if that is set. It returns them even when they are refused.
// The commits of the repository that holds dir may approve removals.
func (c *Checker) compare(file *tenants.File, dir string) (*tenants.Changes, error) {
	if c.Against == "" {
		return nil, nil
	}
	name, data, err := manifest.ReadFile(c.Against, c.Stdin)
	if err != nil {
		return nil, err
	}
	before, err := tenants.Read(name, data)
	if err != nil {
		return nil, err
	}
	if len(before.Tenants) == 0 {
		c.Stderr.Warnf("%s has no tenant, so no removal can be seen", name)
	}
	changes := tenants.Diff(before, file)
	if c.AllowRemovals || changes.CheckRemovals(nil) == nil {
		return changes, nil
	}
	messages, err := gitrepo.LocalMessages(dir, c.Since)
	return changes, errors.Join(changes.CheckRemovals(tenants.Approvals(messages)), err)
}
