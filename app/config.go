// Package app puts the channel together. [Start] runs it inside any Go program,
// and [Module] inside one that uses fx.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Special values of [Config.Port].
const (
	// StablePort is the port derived from Dir, in 20000–29999, or any free port if that is taken.
	StablePort = -1
	// NoPort opens no socket. Clients come in through [Server.ServeConn].
	NoPort = -2
)

// Config describes a server. Only Sink, or Inbox in its place, is required.
type Config struct {
	// Sink takes the prompts.
	Sink ports.PromptSink
	// Inbox queues the prompts for [Server.FetchInbox] instead.
	Inbox bool
	// Debug says that no model is behind the sink, so a wait for an answer ends at once.
	Debug bool
	// Formats are added to text-concat, screenshots and attachments, or replace them by name.
	Formats map[string]domain.Format

	// Port is on 127.0.0.1. Zero takes any free port.
	Port int
	// AllowOrigins lists the origins that may connect besides those on loopback.
	AllowOrigins []string
	// Dir is the project's folder, by default the working directory.
	Dir string
	// Tag names the server, and is a UUID by default.
	Tag string
	// ToolNameLimit is the longest name of a page tool, from 24 to the default of 53.
	ToolNameLimit int

	// Registry, if set, advertises the server while it listens.
	Registry ports.Registry
	// Attachments is by default the folder .aiui-cache in Dir.
	Attachments ports.AttachmentStore

	// Logger is silent by default. The server adds the field "tag".
	Logger *zap.Logger
	// LogContent adds the text of prompts and replies to the log.
	LogContent bool
	// FollowLog, if set, feeds the console's log: recent JSON lines, then new ones until ctx ends.
	FollowLog func(ctx context.Context, emit func(line []byte) error) error
}

// settings is a Config that has been checked, with its defaults filled in.
type settings Config

func settle(config Config) (settings, error) {
	// With "mcp__aiui__" before it, a name then has the 64 characters that the host allows.
	const longestToolName = 53
	config.ToolNameLimit = cmp.Or(config.ToolNameLimit, longestToolName)
	switch {
	case (config.Sink != nil) == config.Inbox:
		return settings{}, errors.New("the configuration needs either a Sink or Inbox")
	case config.Port < NoPort || config.Port > 65535:
		return settings{}, fmt.Errorf("%d is not a port", config.Port)
	case config.ToolNameLimit < 24 || config.ToolNameLimit > longestToolName:
		return settings{}, fmt.Errorf("the limit on tool names must be from 24 to 53, not %d", config.ToolNameLimit)
	}
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return settings{}, fmt.Errorf("finding the project's folder: %w", err)
	}
	config.Dir = dir
	if config.Tag == "" {
		config.Tag = uuid.NewString()
	}
	config.Logger = cmp.Or(config.Logger, zap.NewNop()).With(zap.String("tag", config.Tag))
	return settings(config), nil
}
