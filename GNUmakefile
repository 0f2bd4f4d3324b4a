# Each target installs the tools that it lacks into a cache folder. internal/testbed/tools lists them.
WITH := go run ./internal/testbed/tools/with
# The tests run on CLI: terraform (the one on PATH), terraform-1.11, terraform-1.15, tofu, or a program's absolute path.
CLI := terraform
export GOLDENGATE_TEST_CLI := $(CLI)
CLI_TOOL := $(filter-out /%,$(firstword $(CLI)))
TEST_TOOLS := postgresql newer-postgresql pgbouncer openssh pam-wrapper prometheus $(CLI_TOOL) oci-provider node npm plsql-parser
# Only a CLI that knows identities, lists and actions can describe them.
DOCS := $(WITH) terraform-1.15 tfplugindocs -- tfplugindocs
ACCEPTANCE := ./internal/acceptance/...

VERSION := 0.2.0
ADDRESS := terraform.local/heartbeat/goldengate
# Terraform and OpenTofu both look here without being told to.
PLUGINS := $(HOME)/.terraform.d/plugins
# The same source and Go release give the same bytes, and so the same checksum in a lock file.
BUILD := CGO_ENABLED=0 go build -trimpath -buildvcs=false

# Terraform neither phones home nor follows this machine's CLI configuration.
export CHECKPOINT_DISABLE := 1
export TF_CLI_CONFIG_FILE := /dev/null
# Most of a test is short runs of Terraform and the provider, which spend much of their time collecting garbage.
acceptance faults soak topologies: export GOGC := 400
# The linter caches findings with their absolute paths. In a cache that two checkouts share,
# one's findings reach the other, where no exclusion or nolint comment matches them.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/lint-$(firstword $(shell pwd | cksum))

.PHONY: build install dist acceptance-real tools test lint fmt unit fuzz acceptance faults soak topologies bench docs docs-check demo sandbox
.NOTPARALLEL:

build:
	$(BUILD) -o terraform-provider-goldengate .

install: FOLDER = $(PLUGINS)/$(ADDRESS)/$(VERSION)/$(shell go env GOOS)_$(shell go env GOARCH)
install: check-version
	$(BUILD) -ldflags '-s -w -X main.version=$(VERSION)' -o "$(FOLDER)/terraform-provider-goldengate_v$(VERSION)$(shell go env GOEXE)" .
	@echo 'Installed $(ADDRESS) $(VERSION). Run `terraform init` or `tofu init`.'
	@echo 'If init then refuses a checksum, remove this provider from .terraform.lock.hcl: it names an earlier build.'

# Needs no tag and no remote. Signs the checksums if GPG_FINGERPRINT names a key.
dist: check-version
	VERSION=$(VERSION) $(WITH) goreleaser -- goreleaser release --snapshot --clean --timeout 2h $(if $(GPG_FINGERPRINT),,--skip=sign)
	cp terraform-registry-manifest.json dist/terraform-provider-goldengate_$(VERSION)_manifest.json

# Terraform passes over a folder whose name is not a version, without a word.
.PHONY: check-version
check-version:
	@echo '$(VERSION)' | grep -Eqx '[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?' || \
		{ echo 'VERSION is "$(VERSION)". Give three numbers and no "v", as in VERSION=1.2.3.' >&2; exit 1; }

TOOLS := all
tools:
	$(WITH) $(TOOLS)

test: tools lint unit acceptance docs-check

# The linter's configuration includes go vet and the formatters.
lint:
	$(WITH) golangci-lint -- golangci-lint run
	$(WITH) terraform -- terraform fmt -check -diff -recursive examples

fmt:
	$(WITH) golangci-lint -- golangci-lint fmt
	$(WITH) terraform -- terraform fmt -recursive examples

# TESTFLAGS goes to go test, as in: make acceptance TESTFLAGS='-v -run Lag'
unit:
	$(WITH) $(TEST_TOOLS) gcc -- go test -race $(TESTFLAGS) $$(go list ./... | grep -v /internal/acceptance)

# Runs each fuzz target in turn. `make unit` runs only their seeds.
FUZZTIME ?= 10s
fuzz:
	@set -e; for file in $$(grep -rl '^func Fuzz' internal); do \
		for target in $$(grep -o '^func Fuzz[A-Za-z]*' $$file | cut -c6-); do \
			go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME); \
		done; \
	done

# The tests mostly wait, so more of them run at once than there are cores.
# The PL/SQL parser is slow to warm up, so it reads the statements of all packages in one run.
acceptance:
	@set -e; corpus=$$(mktemp -d); trap 'rm -rf "$$corpus"' EXIT; trap 'exit 130' INT TERM; \
	GOLDENGATE_TEST_CORPUS=$$corpus TF_ACC=1 $(WITH) $(TEST_TOOLS) -- \
		go test -count=1 -p 3 -parallel 4 -timeout 30m $(TESTFLAGS) $(ACCEPTANCE); \
	$(WITH) node npm plsql-parser -- go run ./internal/testbed/oracle/grammar/check "$$corpus"

# Runs only the tests that can use the real servers which the environment names. .github/CONTRIBUTING.md has the variables.
# The packages share those servers, so they run one at a time.
acceptance-real:
	@tests=$$(sh internal/acceptance/real-tests.sh) && \
	TF_ACC=1 $(WITH) $(CLI_TOOL) -- go test -count=1 -p 1 -timeout 2h -v -run "$$tests" $(TESTFLAGS) $(ACCEPTANCE)

# Cuts the link at every remote call of every create, change and destroy. `make acceptance` runs a sample.
faults:
	GOLDENGATE_TEST_CUTS=all $(WITH) $(TEST_TOOLS) -- go test ./internal/acceptance/faults -count=1 -parallel 8 -timeout 0 -v -run TestCut $(TESTFLAGS)

# Random sequences of operations on PostgreSQL, of which `make acceptance` runs the first three.
SEQUENCES ?= 200
FIRST_SEED ?= 1
soak:
	$(WITH) postgresql $(CLI_TOOL) -- go test ./internal/acceptance/soak -count=1 -parallel 12 -timeout 0 -v -run TestSequences \
		-sequences $(SEQUENCES) -first-seed $(FIRST_SEED)

# Generated replication topologies on PostgreSQL. `make acceptance` runs a sample that has each feature.
COUNT ?= 300
topologies:
	$(WITH) postgresql newer-postgresql $(CLI_TOOL) -- go test ./internal/acceptance/topologies -count=1 -parallel 8 -timeout 0 -v -run TestTopologies \
		$(TESTFLAGS) -topologies $(COUNT) -first-seed $(FIRST_SEED)

# Each figure is the median of BENCHTIME runs. .github/BENCHMARKS.md explains them.
BENCHTIME := 5x
bench:
	@$(WITH) postgresql openssh curl $(CLI_TOOL) -- go test -run '^$$' -bench . -benchtime $(BENCHTIME) -timeout 30m $(TESTFLAGS) ./internal/acceptance/benchmarks

docs:
	$(DOCS) generate --provider-name goldengate

# Renders over a copy of docs/, since the generator leaves pages that are not its own in place.
docs-check:
	@set -e; fresh=$$(mktemp -d .docs-check.XXXXXX); trap 'rm -rf "$$fresh"' EXIT; trap 'exit 130' INT TERM; \
	cp -R docs/. "$$fresh"; \
	log=$$($(DOCS) generate --provider-name goldengate --rendered-website-dir "$$fresh") || { echo "$$log"; exit 1; }; \
	diff -ru docs "$$fresh" || { echo 'docs/ is stale. Run `make docs`.' >&2; exit 1; }; \
	log=$$($(DOCS) validate --provider-name goldengate 2>&1) || { echo "$$log"; exit 1; }; \
	echo 'docs/ is current.'

demo:
	@$(WITH) postgresql-for-demo $(CLI_TOOL) -- go run ./internal/testbed/demo

# Serves the Oracle and GoldenGate stand-ins until Ctrl-C.
sandbox:
	@$(WITH) postgresql -- go run ./internal/testbed/sandbox
