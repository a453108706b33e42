// Package wiring is what every module of the server is built with: the value
// groups that features contribute to, and the server's lifetime.
package wiring

import (
	"context"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Feature is what a feature's module provides. Any of the lists may be empty.
type Feature struct {
	fx.Out
	Sockets   []Socket       `group:"aiui.sockets,flatten"`
	Tools     []mcptool.Tool `group:"aiui.tools,flatten"`
	Observers []Observer     `group:"aiui.observers,flatten"`
}

// Observer gets every prompt event, one at a time and in order. Senders wait for
// it, so it must not block, and it may only read from the dispatcher.
type Observer func(domain.PromptEvent)

// Socket is an endpoint for websockets, and for connections of any other transport.
type Socket struct {
	Path string
	// Serve handles a client until it leaves or life ends, and returns why it ended.
	Serve func(life context.Context, client Client) error
}

// Client is one connection to a [Socket].
type Client struct {
	ID     string
	Conn   ports.Conn
	Sender domain.Sender
	// Log names the connection.
	Log *zap.Logger
}
