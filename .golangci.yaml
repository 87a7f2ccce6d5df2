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
        # Imports point up the list in docs/architecture.md, never down.
        # Each rule keeps one package out of all the code that comes before it.
        internal:
          files: ["${config-path}/api/**", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/, desc: &order "imports go one way; see docs/architecture.md"}
        podconfig:
          files: ["${config-path}/internal/{text,yamldoc,panics,leader,agentapi}/**", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig, desc: *order}
        format:
          files: ["${config-path}/internal/podconfig/*.go", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/format, desc: *order}
        schema:
          files: ["${config-path}/internal/podconfig/{*.go,format/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/schema, desc: *order}
        render:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/render, desc: *order}
        deferred:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/deferred, desc: *order}
        reload:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/reload, desc: *order}
        plan:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**,reload/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/plan, desc: *order}
        inject:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**,reload/**,plan/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/inject, desc: *order}
        rollout:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**,reload/**,plan/**,inject/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/rollout, desc: *order}
        inputs:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**,reload/**,plan/**,inject/**,rollout/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/inputs, desc: *order}
        store:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**,reload/**,plan/**,inject/**,rollout/**,inputs/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/store, desc: *order}
        observe:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**,reload/**,plan/**,inject/**,rollout/**,inputs/**,store/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/observe, desc: *order}
        validate:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**,reload/**,plan/**,inject/**,rollout/**,inputs/**,store/**,observe/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/validate, desc: *order}
        admit:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**,reload/**,plan/**,inject/**,rollout/**,inputs/**,store/**,observe/**,validate/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/admit, desc: *order}
        controller:
          files: ["${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**,reload/**,plan/**,inject/**,rollout/**,inputs/**,store/**,observe/**,validate/**,admit/**}", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/controller, desc: *order}
        zuul:
          files: ["${config-path}/internal/{text,yamldoc,panics,leader,agentapi}/**", "${config-path}/internal/podconfig/**", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/zuul, desc: *order}
        promise:
          files: ["${config-path}/internal/{text,yamldoc,panics,leader,agentapi}/**", "${config-path}/internal/{podconfig,zuul}/**", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/promise, desc: *order}
        cli:
          files: ["${config-path}/internal/{text,yamldoc,panics,leader,agentapi}/**", "${config-path}/internal/{podconfig,zuul,promise}/**", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/internal/cli, desc: *order}
        jobs:
          files: ["${config-path}/{api,internal}/**", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/jobs/, desc: *order}
        certs:
          files: ["${config-path}/{api,internal,jobs}/**", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/certs, desc: *order}
        webhook:
          files: ["${config-path}/{api,internal,jobs,certs}/**", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/webhook, desc: *order}
        test:
          files: ["${config-path}/{api,internal,jobs,certs,webhook,cmd}/**", "!$test"]
          deny:
            - {pkg: github.com/inlay-k8s/inlay/test/, desc: test code stays out of the programs}
        no-client:
          files:
            - "${config-path}/internal/podconfig/{*.go,format/**,schema/**,render/**,deferred/**,reload/**,plan/**,inject/**,rollout/**}"
            - "${config-path}/internal/zuul/**"
            - "${config-path}/internal/promise/{*.go,evidence/**,image/**,migrate/**,script/**,shell/**}"
            - "${config-path}/internal/cli/{*.go,bundle/**,crd/**,importer/**,manifest/**,offline/**,promises/**,setflag/**,tenantfile/**}"
            - "${config-path}/{jobs/agent,cmd/inlay-agent,cmd/inlay-render}/**"
            - "!$test"
          deny:
            - {pkg: k8s.io/client-go, desc: &offline this code needs no cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: *offline}
            - {pkg: github.com/inlay-k8s/inlay/internal/podconfig/inputs, desc: *offline}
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
