# Tools are pinned here, and stay out of go.mod.
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
export CGO_ENABLED := 0
TOOLS ?= $(shell go env GOPATH)/writ-tools

.PHONY: build test vet lint

build:
	go build -o bin/writ ./cmd/writ

test: build policy-test
	go test ./...

.PHONY: policy-test mutate
policy-test: build
	bin/writ test

mutate: build
	bin/writ test --mutate

vet:
	go vet -tags services ./...

lint: $(TOOLS)/golangci-lint-v2.15.0
	$< run ./...

$(TOOLS)/golangci-lint-v2.15.0:
	GOBIN=$(TOOLS) go install $(GOLANGCI_LINT)
	mv $(TOOLS)/golangci-lint $@

.PHONY: demo-council
demo-council: build
	PATH="$(CURDIR)/bin:$$PATH" docs/examples/council/demo.sh

.PHONY: bench
bench: build
	mkdir -p $(TOOLS)
	cd policytests/bench && go run . -writ $(CURDIR)/bin/writ -tools $(TOOLS) -only '$(ONLY)'
