package claudecode

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/jsonedit"
)

// Init sets the project in dir up to run program, and returns the files that it
// changed. It writes neither file unless it can edit both.
func Init(dir, program string) (changed []string, err error) {
	edits := []struct {
		path    string
		edit    func(*jsonedit.Document) error
		content []byte
	}{
		{path: mcpPath(dir), edit: func(config *jsonedit.Document) error { return addServer(config, program) }},
		{path: localSettingsPath(dir), edit: func(settings *jsonedit.Document) error {
			return errors.Join(addHooks(settings, program, hookEvents), allow(settings, replyPermission))
		}},
	}
	for i, file := range edits {
		document, err := readDocument(file.path)
		if err != nil {
			return nil, fmt.Errorf("%w; nothing was changed", err)
		}
		before := document.Bytes()
		if err := file.edit(document); err != nil {
			return nil, fmt.Errorf("in %s, %w; nothing was changed", file.path, err)
		}
		if !bytes.Equal(before, document.Bytes()) {
			edits[i].content = document.Bytes()
		}
	}
	for _, file := range edits {
		if file.content == nil {
			continue
		}
		if err := writeAtomically(file.path, file.content, 0o600); err != nil {
			return changed, fmt.Errorf("writing %s: %w", file.path, err)
		}
		changed = append(changed, file.path)
	}
	return changed, nil
}

// addServer keeps an entry's flags, and mends only a command that has gone.
func addServer(config *jsonedit.Document, program string) error {
	var server Server
	switch exists := config.Decode(new(any), "mcpServers", serverName); {
	case !exists:
		return config.Set(Server{program, []string{"mcp"}}, "mcpServers", serverName)
	case !config.Decode(&server, "mcpServers", serverName) || !server.ours():
		return fmt.Errorf("the server %q runs another program (%q): remove that entry, and run init again", serverName, server.Command)
	case !usable(server.Command):
		return config.Set(program, "mcpServers", serverName, "command")
	}
	return nil
}
