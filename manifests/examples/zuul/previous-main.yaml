# What the scheduler ran before config/resources/web.yaml was added, for --against.
- tenant:
    name: local
    source:
      gerrit:
        config-projects:
          - config
        untrusted-projects:
          - shared-jobs
