version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
  settings:
    depguard:
      rules:
        # Imports point up this list, never down.
        api:
          files: ["${config-path}/api/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/inlay-k8s/inlay/api/
          deny: &below
            - {pkg: github.com/inlay-k8s/inlay/, desc: "imports go one way: api, internal, jobs, certs, webhook, controller, cmd"}
        internal:
          files: ["${config-path}/internal/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/inlay-k8s/inlay/api/
            - github.com/inlay-k8s/inlay/internal/
          deny: *below
        jobs:
          files: ["${config-path}/jobs/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/inlay-k8s/inlay/api/
            - github.com/inlay-k8s/inlay/internal/
            - github.com/inlay-k8s/inlay/jobs/
          deny: *below
        certs:
          files: ["${config-path}/certs/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/inlay-k8s/inlay/api/
            - github.com/inlay-k8s/inlay/internal/
            - github.com/inlay-k8s/inlay/jobs/
            - github.com/inlay-k8s/inlay/certs
          deny: *below
        webhook:
          files: ["${config-path}/webhook/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/inlay-k8s/inlay/api/
            - github.com/inlay-k8s/inlay/internal/
            - github.com/inlay-k8s/inlay/jobs/
            - github.com/inlay-k8s/inlay/certs
            - github.com/inlay-k8s/inlay/webhook
          deny: *below
        controller:
          files: ["${config-path}/controller/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/inlay-k8s/inlay/api/
            - github.com/inlay-k8s/inlay/internal/
            - github.com/inlay-k8s/inlay/jobs/
            - github.com/inlay-k8s/inlay/certs
            - github.com/inlay-k8s/inlay/webhook
            - github.com/inlay-k8s/inlay/controller
          deny: *below
        cmd:
          files: ["${config-path}/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/test/, desc: test code stays out of the programs}
        render:
          files: ["${config-path}/internal/render/**", "${config-path}/internal/schema/**"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/plan, desc: plan builds on render}
        pure:
          files:
            - "${config-path}/internal/{render,schema,plan,sidecar,promise}/**"
            - "${config-path}/jobs/{tenants,agent}/**"
            - "${config-path}/cmd/inlay-agent/**"
            - "!$test"
          deny:
            - {pkg: k8s.io/client-go, desc: this code has no Kubernetes client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: this code has no Kubernetes client}
            - {pkg: github.com/inlay-k8s/inlay/internal/revision, desc: this code has no Kubernetes client}
            - {pkg: github.com/inlay-k8s/inlay/internal/survey, desc: this code has no Kubernetes client}
            - {pkg: github.com/inlay-k8s/inlay/jobs/update, desc: this code has no Kubernetes client}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # go-json-experiment has this option, and staticcheck does not know it yet.
      - {linters: [staticcheck], text: "unknown `embed` tag option"}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/inlay-k8s/inlay]
