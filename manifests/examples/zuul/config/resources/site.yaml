resources:
  tenants:
    local:
      url: https://sf.example.org/manage
      default-connection: gerrit
  connections:
    gerrit:
      type: gerrit
  projects:
    internal:
      tenant: local
      source-repositories:
        - config:
            zuul/config-project: true
