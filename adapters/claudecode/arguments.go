package claudecode

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/internal/jsonedit"
)

// arguments is the user's command line for Claude Code, read as far as it bears on the channel.
type arguments struct {
	// Ours go between before and after. Neither has the user's --settings, since Claude Code heeds only one.
	before, after []string

	settings   string
	mcpConfigs []string
	sources    []string
	strict     bool
	// noHooks is set by the modes in which Claude Code runs neither hooks nor mods.
	noHooks bool
	// prints is set by -p, under which the relay does nothing.
	prints bool
}

func parseArguments(args []string) arguments {
	parsed := arguments{sources: allSources()}
	var kept []string
	insertAt := 0
	for len(args) > 0 && args[0] != "--" {
		name, values, length := nextOption(args)
		if name != "--settings" || len(values) == 0 {
			kept = append(kept, args[:length]...)
		}
		args = args[length:]
		switch {
		case name == "--strict-mcp-config":
			parsed.strict = true
		case name == "--bare", name == "--safe-mode":
			parsed.noHooks = true
		case name == "-p", name == "--print":
			parsed.prints = true
		case len(values) == 0:
		case name == "--setting-sources":
			parsed.sources = strings.Split(strings.ReplaceAll(values[0], " ", ""), ",")
		case name == "--mcp-config":
			parsed.mcpConfigs = append(parsed.mcpConfigs, values...)
			insertAt = len(kept) // of two entries with one name, the later wins
		case name == "--settings":
			parsed.settings = values[0]
			insertAt = len(kept) // it may have ended a list, which ours then does
		}
	}
	parsed.before = kept[:insertAt]
	parsed.after = slices.Concat(kept[insertAt:], args)
	return parsed
}

// nextOption reads the first argument, and its values if it is an option that we read. length counts all that it read.
func nextOption(args []string) (name string, values []string, length int) {
	name, value, joined := strings.Cut(args[0], "=")
	if joined {
		return name, []string{value}, 1
	}
	length = 1
	switch name {
	case "--settings", "--setting-sources":
		length = min(2, len(args))
	case "--mcp-config":
		for length < len(args) && !strings.HasPrefix(args[length], "-") {
			length++
		}
	}
	return name, args[1:length], length
}

// server returns the entry named aiui in the user's own --mcp-config, or nil.
func (a arguments) server() *Server {
	for _, value := range slices.Backward(a.mcpConfigs) {
		config, err := readOption(value)
		if err != nil {
			continue // Claude Code will say what is wrong with it
		}
		server := serverIn(config)
		if server != nil {
			return server
		}
	}
	return nil
}

// readOption reads a value that is either JSON or the name of a file. The result has a path only for a file.
func readOption(value string) (settingsFile, error) {
	if value == "" || strings.HasPrefix(strings.TrimSpace(value), "{") {
		document, err := jsonedit.Parse([]byte(value))
		return settingsFile{Document: document}, err
	}
	data, err := os.ReadFile(value)
	if err != nil {
		return settingsFile{}, err
	}
	document, err := jsonedit.Parse(data)
	if err != nil {
		return settingsFile{}, fmt.Errorf("%s is %w", value, err)
	}
	return settingsFile{document, value}, nil
}
