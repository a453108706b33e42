PROGRAM := aiui-claude-channel
BINARY  := bin/$(PROGRAM)
VERSION ?= $(shell git describe --tags --always --dirty)
# Idle memory is mostly the program itself, so it is built with no HTTP/2, which nothing here needs.
BUILD    = CGO_ENABLED=0 go build -trimpath -tags nethttpomithttp2 -ldflags '$(STRIP) -X main.version=$(VERSION)'
GOLANGCI = go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
TEST_APPS := $(patsubst %,adapters/web/test/apps/%/node_modules,current older next next-older astro storybook)
TEST_PYTHON := adapters/web/test/apps/python/.venv
CLAUDE  = AIUI_E2E_CLAUDE=$$(echo $(CURDIR)/e2e/node_modules/@anthropic-ai/claude-code-linux-*/claude | cut -d' ' -f1)
FUZZTIME ?= 2m
BUN     ?= $(CURDIR)/bench/node_modules/.bin/bun

.PHONY: build test race limits lint web reference test-browser test-claude picture fuzz soak bench bench-console bench-overlay bench-proxy bench-claude speech bench-go dist

build:
	$(BUILD) -o $(BINARY) ./cmd/$(PROGRAM)

test:
	go test ./...
	go test -C examples/findings ./...

race:
	go test -race ./...

# Each limit just under and just over, with 2 GiB of memory and two minutes.
limits:
	ulimit -d 2097152 && go test -count=1 -p 1 -timeout 2m -run '^TestLimit' ./...

lint: node_modules
	$(GOLANGCI) run
	cd examples/findings && $(GOLANGCI) run
	npm run lint
	npm run check
	npm run bundle -- --check

# Rebuilds the dist folders under adapters/web, which are committed.
web: node_modules
	npm run bundle

# Rewrites docs/reference/commands.md, which a test holds to the program.
reference:
	go test ./cmd/$(PROGRAM)/internal/cli -update

test-browser: web node_modules $(TEST_APPS) $(TEST_PYTHON)
	$(MAKE) build
	npm test

# The real Claude Code client with a mock model, and no network but loopback. It needs Linux, tmux and unshare.
test-claude: e2e/node_modules
	node --test e2e/policy.test.js
	$(CLAUDE) go test -count=1 ./e2e

# Takes docs/console.png and docs/overlay.png anew.
picture: web
	$(MAKE) build
	node --test-reporter=spec adapters/web/test/picture.js

fuzz:
	scripts/fuzz $(FUZZTIME)

soak: build
	go run ./bench/soak $(BINARY)

# Columns: this server, then the baseline on Bun and on Node. For example: make bench ARGS='-only frames -scale 10'
bench: build bench/node_modules
	go run ./bench/load $(ARGS) '$(CURDIR)/$(BINARY) mcp' '$(BUN) $(CURDIR)/bench/baseline.mjs' 'node $(CURDIR)/bench/baseline.mjs'

bench-console: build node_modules
	node --test-reporter=spec bench/console.mjs

bench-overlay: build node_modules adapters/web/test/apps/current/node_modules
	node --test-reporter=spec bench/overlay.mjs

bench-proxy: build
	go run ./bench/proxy $(BINARY)

bench-claude: e2e/node_modules
	$(CLAUDE) go test -run '^$$' -bench . -benchtime 21x ./e2e

# Real speech through a real model, beside whisper-cli's own defaults. It needs ffmpeg, whisper-cli and Debian's pocketsphinx-testdata.
speech: build
	go run ./bench/speech $(ARGS) $(BINARY) $(WHISPER_OPTIONS)

bench-go:
	go test -run '^$$' -bench . ./domain ./domain/mask ./app ./adapters/history ./internal/account ./adapters/programs/watch

dist:
	scripts/dist $(VERSION)

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@

$(TEST_APPS): %/node_modules: %/package-lock.json
	npm ci --prefix $* --no-audit --no-fund
	touch $@

$(TEST_PYTHON): %/.venv: %/requirements.txt
	python3 -m venv --clear $@
	$@/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

e2e/node_modules: e2e/package-lock.json
	npm ci --prefix e2e --ignore-scripts --no-audit --no-fund
	touch $@

bench/node_modules: bench/package-lock.json
	npm ci --prefix bench --no-audit --no-fund
	touch $@
