version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    errorlint:
      # Readers return io.EOF itself, and a wrapped one means something else.
      comparison: false
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/aiuiclaudechannel/aiui-claude-channel
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
