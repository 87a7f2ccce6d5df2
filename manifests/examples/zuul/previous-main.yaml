# What the scheduler ran before config/resources/web.yaml was added, for --against.
- authorization-rule:
    conditions:
    - preferred_username: admin
    - roles: zuul_admin
    name: __SF_DEFAULT_ADMIN
- authorization-rule:
    conditions:
    - roles: '{tenant.name}_zuul_admin'
    name: __SF_TENANT_ZUUL_ADMIN
- tenant:
    admin-rules:
    - __SF_DEFAULT_ADMIN
    - __SF_TENANT_ZUUL_ADMIN
    name: local
    source:
      gerrit:
        config-projects:
        - config: {}
        untrusted-projects:
        - shared-jobs
