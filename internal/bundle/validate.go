package bundle

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inlay-k8s/inlay/api/v1alpha1"
	"github.com/inlay-k8s/inlay/internal/plan"
	"github.com/inlay-k8s/inlay/internal/suggest"
)

// Formats are the choices for a file's format.
var Formats = []string{"oslo", "ini", "paste", "logging", "policy", "yaml", "json", "raw"}

// applyCRD refuses what the CRD would. In a cluster the API server does that before the webhook is asked.
func applyCRD(c *plan.Config) {
	oneOf := func(path, value string, choices ...string) {
		if value != "" && !slices.Contains(choices, value) {
			c.Findings.Refuse(c.ID, path, fmt.Sprintf("%q is not one of %s%s", value, strings.Join(choices, ", "), suggest.Hint(value, choices)))
		}
	}
	id := func(path string, value *int64) {
		if value != nil && (*value < 0 || *value > math.MaxInt32) {
			c.Findings.Refuse(c.ID, path, fmt.Sprintf("%d is not from 0 to %d", *value, math.MaxInt32))
		}
	}

	if len(validation.IsDNS1123Subdomain(c.Meta.Name)) > 0 {
		c.Findings.Refuse(c.ID, "metadata.name", "must be lower-case letters, digits, - and .")
	}
	oneOf("onChange", string(c.Spec.OnChange), string(v1alpha1.OnChangeRestart), string(v1alpha1.OnChangeNone))
	for _, name := range slices.Sorted(maps.Keys(c.Spec.Files)) {
		file, at := c.Spec.Files[name], "files."+name
		oneOf(at+".format", string(file.Format), Formats...)
		oneOf(at+".comments", string(file.Comments), string(v1alpha1.CommentsAll), string(v1alpha1.CommentsSet), string(v1alpha1.CommentsNone))
		if file.Owner != nil {
			id(at+".owner.uid", &file.Owner.UID)
			id(at+".owner.gid", file.Owner.GID)
		}
	}
	for i, variable := range c.Spec.Env {
		if variable.Name == "" {
			c.Findings.Refuse(c.ID, fmt.Sprintf("env[%d]", i), "needs a name")
		}
	}
	names := map[string]bool{}
	for i, mount := range c.Spec.Mounts {
		if names[mount.Name] || len(validation.IsDNS1123Label(mount.Name)) > 0 {
			c.Findings.Refuse(c.ID, fmt.Sprintf("mounts[%d].name", i), "must be at most 63 lower-case letters, digits and -, and differ from the other mounts' names")
		}
		names[mount.Name] = true
	}
}
