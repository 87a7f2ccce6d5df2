package bundle

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inlay-k8s/inlay/internal/cli/crd"
	"github.com/inlay-k8s/inlay/internal/cli/manifest"
	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/plan"
)

// applyCRD refuses what the API server would, before the webhook is asked. d is the config's document.
func applyCRD(c *plan.Config, d manifest.Document) {
	if len(validation.IsDNS1123Subdomain(c.Meta.Name)) > 0 {
		c.Findings.Refuse(c.Key, "metadata.name", "must be lower-case letters, digits, - and .")
	}
	own := c.Findings
	for _, fault := range crd.Check(d.Kind, d.JSON) {
		// Where both object to a field, the config's own finding says more.
		if !own.Where(func(f podconfig.Finding) bool { return f.Path == fault.Path }).Refused() {
			c.Findings.Refuse(c.Key, fault.Path, fault.Message)
		}
	}
}
