package tenants

// The tables here are the schema of Zuul's tenant file, with the keys of releases up to 14.

var itemKinds = fields{
	tenantItem:    object(tenantFields, "name"),
	ruleItem:      authorizationRule,
	oldRuleItem:   authorizationRule,
	semaphoreItem: object(fields{"name": isString, "max": integer}, "name"),
	roleItem:      object(fields{"name": roleName, "permissions": object(permissionFields)}, "name", "permissions"),
	apiRootItem:   object(accessFields),
}

var authorizationRule = object(fields{"name": isString, "conditions": oneOrMore(mapOf(anything))}, "name", "conditions")

var accessFields = fields{
	"access-rules":          texts,
	"anonymous-read-access": boolean,
	"authentication-realm":  isString,
	"role-mappings":         mapOf(texts),
}

var tenantFields = union(accessFields, fields{
	"admin-rules":                  texts,
	"allow-circular-dependencies":  boolean,
	"allowed-labels":               labels,
	"allowed-oidc-issuers":         texts,
	"allowed-reporters":            connectionNames,
	"allowed-triggers":             connectionNames,
	"default-ansible-version":      ansibleVersion,
	"default-parent":               isString,
	"disallowed-labels":            labels,
	"exclude-locked-branches":      boolean,
	"exclude-unprotected-branches": boolean,
	"max-changes-per-pipeline":     integer,
	"max-dependencies":             integer,
	"max-job-timeout":              integer,
	"max-nodes-per-job":            integer,
	"max-oidc-ttl":                 integer,
	"name":                         tenantName,
	"report-build-page":            boolean,
	"semaphores":                   texts,
	"source":                       source,
	"use-nodepool":                 boolean,
	"web-root":                     isString,
})

var sourceLists = object(fields{trustedList: projectList(projectFields), untrustedList: projectList(untrustedFields)})

var loadFields = fields{
	"exclude":                 oneOrMore(configClass),
	"include":                 oneOrMore(configClass),
	"include-provider-config": boolean,
}

var projectFields = union(loadFields, fields{
	// Zuul 11.3 lacks this key, but OpenDev's own tenant file has it.
	"allow-base-jobs":              boolean,
	"allow-circular-dependencies":  boolean,
	"allow-reporter-jobs":          untrustedOnly,
	"configure-projects":           untrustedOnly,
	"always-dynamic-branches":      dynamicBranches,
	"exclude-branches":             oneOrMore(pattern),
	"exclude-locked-branches":      boolean,
	"exclude-unprotected-branches": boolean,
	"extra-config-paths":           oneOrMore(configPath),
	"implied-branch-matchers":      boolean,
	"include-branches":             oneOrMore(pattern),
	"load-branch":                  isString,
	"shadow":                       texts,
})

var untrustedFields = union(projectFields, fields{
	"allow-reporter-jobs": boolean,
	"configure-projects":  oneOrMore(pattern),
})

var permissionFields = fields{
	"autohold":                    boolean,
	"build-image":                 boolean,
	"delete-image-build-artifact": boolean,
	"delete-image-upload":         boolean,
	"dequeue":                     conditionalPermission,
	"enqueue":                     conditionalPermission,
	"modify-node":                 boolean,
	"modify-nodeset-request":      boolean,
	"promote":                     boolean,
	"read":                        boolean,
	"set-tenant-state":            boolean,
	"upload-image":                boolean,
}

var (
	configClasses = []string{
		"pipeline", "job", "semaphore", "project", "project-template", "nodeset", "secret", "queue",
		"image", "flavor", "label", "section", "provider",
	}
	defaultConfigPaths = []string{"zuul.yaml", ".zuul.yaml", "zuul.d/", ".zuul.d/"}
	builtInRoles       = []string{"read", "admin"}
)
