VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
IMAGE ?= localhost/inlay:dev
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
LDFLAGS = -s -w -X github.com/inlay-k8s/inlay/internal/cli.version=$(VERSION)

CONTROLLER_GEN ?= go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0
GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2)
# The linter caches findings by content but with full paths, so checkouts cannot share a cache.
export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/.lint-cache
GOVULNCHECK ?= go run golang.org/x/vuln/cmd/govulncheck@latest
HELM = $(shell go run ./hack/which helm)
CLUSTER = test/node-cluster
# The release that the upgrade test starts from.
PREVIOUS_RELEASE = 07e166b

# RUN picks tests by pattern. TESTFLAGS and ARGS are passed on to go test and to the benchmark.
RUN ?= .
E2E = go test -exec '$(CURDIR)/$(CLUSTER) run' -tags e2e -vet=off -count=1 -parallel 16 -run '$(RUN)' $(TESTFLAGS)

.PHONY: help build image demo test e2e-programs e2e e2e-dev soak matrix bench generate manifests verify lint vulncheck dist clean
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-10s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build the programs into bin/
	CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

image: ## Build the image into bin/inlay-image.tar, with docker or buildah
	CGO_ENABLED=0 GOOS=linux go build -ldflags '$(LDFLAGS)' -o bin/linux/ ./cmd/...
	hack/image $(IMAGE) bin/inlay-image.tar

demo: ## Show all three jobs against a real API server, then clean up
	@go run ./test/demo

test: ## Run the unit tests, and the integration tests against a real API server
	go test -run '$(RUN)' $(TESTFLAGS) ./...

# The cluster's network has no uplink, so all that the tests need is fetched first.
e2e-programs: image
	go mod download
	CGO_ENABLED=0 go build -C test/certmanager -ldflags '-s -w' -o ../../bin/ .
	hack/previous-release $(PREVIOUS_RELEASE) bin/previous

e2e: e2e-programs ## Test on a fresh one-node cluster (Debian, root)
	$(CLUSTER) with $(E2E) -timeout 30m ./test/e2e

# A fixed version keeps the image the same from commit to commit while the code is.
e2e-dev: VERSION = dev
e2e-dev: e2e-programs ## The same on a cluster that stays up, for example with RUN=TestInstall
	$(CLUSTER) ensure
	$(E2E) -v -timeout 30m ./test/e2e

soak: RUN = TestFault
soak: e2e-programs ## Run the faults under load at full length
	$(CLUSTER) with $(E2E) -v -timeout 60m ./test/e2e -soak

matrix: RUN = TestInstall
matrix: e2e-programs ## Install, upgrade and uninstall with Helm 3 and 4 on Kubernetes 1.30 and 1.34
	set -e; for k8s in 1.30.3 1.34.3; do for helm in 3.19 4.2; do \
	  K8S_VERSION=$$k8s HELM_VERSION=$$helm $(CLUSTER) with $(E2E) -timeout 30m ./test/e2e; \
	done; done

bench: ## Measure Inlay beside its baselines; ARGS=--help lists the sections
	go run ./test/bench $(ARGS)

generate: manifests ## Regenerate code, CRDs, install.yaml and the references in docs
	hack/install-yaml $(HELM) charts/inlay >manifests/install.yaml
	go generate ./...

manifests: ## Regenerate only the deep copies and CRDs that follow from api/
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:dir=manifests/crds
	mkdir -p charts/inlay/files/crds && cp manifests/crds/*.yaml charts/inlay/files/crds/

verify: ## Fail if make generate would change anything
	hack/unchanged $(MAKE) generate

lint: ## Run golangci-lint, shellcheck and helm lint
	$(GOLANGCI_LINT) run ./...
	cd test/certmanager && $(GOLANGCI_LINT) run ./...
	cd test/etcd && $(GOLANGCI_LINT) run ./...
	shellcheck .ci/run $(CLUSTER) $(shell grep -ls '^#!.*sh' hack/*) internal/promise/migrate/scripts/*
	set -e; for chart in charts/*; do \
	  $(HELM) lint --strict $$chart $$(test ! -f $$chart/ci/lint-values.yaml || echo -f $$chart/ci/lint-values.yaml); \
	done

vulncheck: ## Look for known vulnerabilities (needs the Go vulnerability database)
	$(GOVULNCHECK) ./cmd/...

dist: ## Write archives, packaged charts, install.yaml and checksums to dist/
	hack/dist '$(VERSION)' '$(LDFLAGS)' $(HELM) $(IMAGE) $(PLATFORMS)

clean: ## Delete bin/ and dist/
	rm -rf bin dist
