package tenants

import (
	"slices"
	"strings"

	"github.com/inlay-k8s/inlay/internal/text"
	"github.com/inlay-k8s/inlay/internal/zuul/tenants/yaml11"
)

// usedFields are, by type of resource, the fields that reach the tenant file.
var usedFields = map[string][]string{
	tenantResources:  {"url", "default-connection", "tenant-options"},
	projectResources: {"tenant", "connection", "options", "source-repositories"},
}

var usedAttributes = []string{"connection", "private"}

// warnOfTypos warns of the keys of n that look meant for Zuul: those that are nearly one of used, and options
// whose prefix is missing or misspelt. Resources also feed other services, so an unknown key is no fault.
func (r *report) warnOfTypos(n *yaml11.Node, used []string, options fields) {
	for key := range n.Pairs() {
		if slices.Contains(used, key.Text) || strings.HasPrefix(key.Text, optionPrefix) {
			continue
		}
		meant, near := text.Nearest(key.Text, used)
		if prefix, option, prefixed := strings.Cut(key.Text, "/"); prefixed {
			_, near = text.Nearest(prefix+"/", []string{optionPrefix})
			meant = optionPrefix + option
		} else if options[key.Text] != nil || optionPrefix+key.Text == trustedFlag {
			meant, near = optionPrefix+key.Text, true
		}
		if near {
			r.warn(key, "%q has no effect on Zuul; did you mean %q?", key.Text, meant)
		}
	}
}
