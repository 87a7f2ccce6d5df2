package schema

import (
	"slices"
	"strings"
)

// This file holds what the services do that the generator's output does not say.

var (
	// repeated options take one item a line, but are labelled with the type of their items.
	repeated = []string{
		"reserved_huge_pages", "replication_device", "u4p_failover_target", "netapp_replication_aggregate_map",
		"excluded_domain_ip",
	}

	bracketedLists = []string{
		"enabled_import_methods", "image_import_plugins", "powermax_port_groups", "powermax_array_tag_list",
	}
	// bracketedSections hold only bracketed lists, under names that other services use for plain ones.
	bracketedSections = []string{"import_filtering_opts", "glance_download_properties"}

	// dictsOfLists are written as a:[b,c],d:[e].
	dictsOfLists = []string{"additional_whitelisted_options", "additional_sensitive_options"}
)

// Repeats reports whether the option takes one item a line.
func (o *Option) Repeats() bool {
	return o.Type == Multi || slices.Contains(repeated, o.Name)
}

// Bracketed reports whether the option is a list that must be written as [a,b].
func (o *Option) Bracketed() bool {
	return o.Type == List && (slices.Contains(bracketedLists, o.Name) || slices.Contains(bracketedSections, o.section))
}

// authOptions are registered by keystoneauth's password, token and application
// credential plugins, in the section whose auth_type names them.
var authOptions = func() map[string]*Option {
	options := map[string]*Option{}
	for name := range strings.FieldsSeq(`auth_url username user_id user_domain_id user_domain_name password token
		system_scope domain_id domain_name default_domain_id default_domain_name trust_id tenant_id tenant_name
		project_id project_name project_domain_id project_domain_name
		application_credential_id application_credential_name application_credential_secret`) {
		options[name] = &Option{
			Name:   name,
			Type:   String,
			Help:   "Read by the authentication plugin that auth_type names.",
			Secret: name == "password" || name == "token" || name == "application_credential_secret",
		}
	}
	return options
}()

// pluginOptions returns the options that the section takes beyond those that it lists.
func (s *Section) pluginOptions() map[string]*Option {
	if s.byName["auth_type"] == nil {
		return nil
	}
	return authOptions
}

// BackendsOption is the option of DEFAULT that names the sections that cinder and glance make at run time.
const BackendsOption = "enabled_backends"

// BackendDefaults is the section whose options each of cinder's backends takes, and falls back to.
const BackendDefaults = "backend_defaults"

// Backends reads a value of BackendsOption. It returns, for each section that the
// value names, the section whose options it takes.
func (s *Schema) Backends(value string) map[string]*Section {
	backends := map[string]*Section{}
	for item := range strings.SplitSeq(value, ",") {
		name, store, isStore := strings.Cut(item, ":")
		candidates := []string{BackendDefaults}
		if isStore {
			candidates = []string{"glance_store", "glance.store." + strings.TrimSpace(store) + ".store"}
		}
		for _, candidate := range candidates {
			if section := s.Section(candidate); section != nil {
				backends[SectionName(strings.TrimSpace(name))] = section
			}
		}
	}
	// Glance keeps two file stores for itself, once any store is named.
	if section := s.Section("glance_store"); section != nil && len(backends) > 0 {
		backends["os_glance_staging_store"], backends["os_glance_tasks_store"] = section, section
	}
	return backends
}

var (
	cinderBackendOptions = map[string]*Option{"backend_host": {Name: "backend_host", Type: String}}
	glanceStoreOptions   = map[string]*Option{
		"store_description": {Name: "store_description", Type: String},
		"weight":            {Name: "weight", Type: Integer},
	}
)

// BackendOption is Option for a section that takes the options of s. It also finds those
// that cinder and glance register in each backend's section, and not in s itself.
func (s *Section) BackendOption(name string) *Option {
	switch option := s.Option(name); {
	case option != nil:
		return option
	case s.Name == BackendDefaults:
		return cinderBackendOptions[name]
	case s.Name == "glance_store" || strings.HasPrefix(s.Name, "glance.store."):
		return glanceStoreOptions[name]
	}
	return nil
}
