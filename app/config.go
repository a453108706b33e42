// Package app puts the channel together. [Start] runs it inside any Go program,
// and [Module] inside one that uses fx.
package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/google/uuid"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/history"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/ids"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/bearer"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/memcopies"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Special values of [Config.Port].
const (
	// StablePort is the port derived from Dir, in 20000–29999, or any free port if that is taken.
	// The server then answers on both as soon as it can, unless it is a Debug one.
	StablePort = -1
	// NoPort opens no socket. Clients come in through [Server.ServeConn].
	NoPort = -2
)

const (
	shortestToolNameLimit = 24
	// With "mcp__aiui__" before it, a name of longestToolName has the 64 characters that the host allows.
	longestToolName = 53
)

// Config describes a server. It needs somewhere for prompts to go: Stdio, a Sink or Inbox.
type Config struct {
	// Stdio, if set, makes the server Claude Code's MCP server. Prompts are pushed there unless Inbox is set.
	Stdio *Stdio
	// Sink takes the prompts.
	Sink ports.PromptSink
	// Inbox queues the prompts for the inbox tool, or [Server.FetchInbox], instead.
	Inbox bool
	// Debug says that no model is behind the sink, so a wait for an answer ends at once.
	Debug bool
	// HostState, if set, asks Claude Code what it is doing, which shows a dialog or a lost event. It is not asked while the relay is connected.
	HostState func(context.Context) domain.ActivityState
	// LastResumed, if set, tells when the process last went on after being suspended. Prompts
	// just after that wait a moment, so that those whose senders gave up meanwhile are withdrawn.
	LastResumed func() time.Time
	// Formats are added to the built-in ones, or replace them by name.
	Formats map[string]domain.Format
	// Extensions add routes, tools and observers.
	Extensions []Extension

	// Port is on 127.0.0.1. Zero takes any free port.
	Port int
	// AllowOrigins lists the origins that may connect besides those on loopback.
	AllowOrigins []string
	// Private refuses every caller that has no key. It needs Keys, as the next two do.
	Private bool
	// AllowHosts lists the names that callers may use besides those of loopback. It implies Private.
	AllowHosts []string
	// Approvals lets the holder of the approving key answer Claude Code's permission dialogs.
	Approvals bool
	Keys      Keys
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
	// Project is by default the folder Dir. Its files are read around Claude's steps, and written by an undo.
	Project ports.Project
	// History, if set, keeps the conversation and idempotency keys. Without it the latest prompts are listed from memory.
	History ports.History
	// NoHistory leaves nothing of a prompt on disk once the server has ended. History then keeps only the digests of idempotency keys.
	NoHistory bool
	// MediaDecoder, if set, gives audio and video files transcripts and pictures. See adapters/ffmpeg.
	MediaDecoder ports.MediaDecoder

	// Logger is silent by default. The server adds the field "tag".
	Logger *zap.Logger
	// LogContent adds the text of prompts and replies to the log.
	LogContent bool
	// FollowLog, if set, feeds the console's log: recent JSON lines, then new ones until ctx ends.
	FollowLog func(ctx context.Context, emit func(line []byte) error) error
	// SearchLog, if set, gives the console the log's lines of one prompt or one thread.
	SearchLog func(ctx context.Context, prompt, thread string, emit func(line []byte) error) error
}

// Keys are two different secrets, each of at least 22 letters, digits, hyphens and underscores. [crypto/rand.Text] makes one.
type Keys struct {
	Send string
	// Approve can also send, and pair pages.
	Approve string
}

func (k Keys) usable() bool {
	return bearer.IsKey(k.Send) && bearer.IsKey(k.Approve) && k.Send != k.Approve
}

// Stdio is the connection to an MCP host. A program that Claude Code starts gives its stdin and stdout.
type Stdio struct {
	In  io.Reader
	Out io.Writer
	// Version is reported to the host.
	Version string
	// Session, if set, describes the host's session for the channel_info tool, or returns nil.
	Session func(context.Context) json.RawMessage
	// Hooks says that the session has the hooks, so that its first prompts are queued too. Otherwise the first call of a hook shows it.
	Hooks bool
	// Launched says that the session got its hooks on the command line, where doctor cannot see them.
	Launched bool
	// WhyNotTaken, if set, gives a sender the likely reason, and its fix, when the session takes no push and has no relay.
	WhyNotTaken func() string
	// OnEnd, if set, is called once when the connection has ended, with an error if a stream broke.
	// The server carries on until it is closed.
	OnEnd func(error)
}

// supplied is all that an fx application may provide. A port counts only if Config leaves it unset.
type supplied struct {
	fx.In
	Config       Config                `optional:"true"`
	Sink         ports.PromptSink      `optional:"true"`
	Registry     ports.Registry        `optional:"true"`
	Attachments  ports.AttachmentStore `optional:"true"`
	History      ports.History         `optional:"true"`
	Project      ports.Project         `optional:"true"`
	MediaDecoder ports.MediaDecoder    `optional:"true"`
}

// settings is a Config that has been checked, with its defaults filled in.
type settings struct {
	Config
	// instance names this run of the server.
	instance string
	// copiesInMemory is for undo, if the history stores no prompts.
	copiesInMemory *memcopies.Store
}

func newSettings(in supplied) (*settings, error) {
	s := settings{in.Config, ids.New(), &memcopies.Store{}}
	if s.Sink == nil && s.Stdio == nil && !s.Inbox {
		s.Sink = in.Sink
	}
	fillIn(&s.Registry, in.Registry)
	fillIn(&s.Attachments, in.Attachments)
	fillIn(&s.History, in.History)
	fillIn(&s.Project, in.Project)
	fillIn(&s.MediaDecoder, in.MediaDecoder)
	s.Private = s.Private || len(s.AllowHosts) > 0
	if s.History != nil && s.NoHistory {
		s.History = history.WithoutPrompts(s.History)
	}
	if s.History != nil && s.Private {
		s.History = s.History.Private()
	}
	s.ToolNameLimit = cmp.Or(s.ToolNameLimit, longestToolName)
	if err := s.check(); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(s.Dir)
	if err != nil {
		return nil, fmt.Errorf("finding the project's folder: %w", err)
	}
	s.Dir = dir
	if s.Tag == "" {
		s.Tag = uuid.NewString()
	}
	s.Logger = cmp.Or(s.Logger, zap.NewNop()).With(zap.String("tag", s.Tag))
	return &s, nil
}

func fillIn[Port any](port *Port, otherwise Port) {
	if any(*port) == nil {
		*port = otherwise
	}
}

func (s *settings) check() error {
	switch {
	case (s.Sink != nil) == (s.Inbox || s.Stdio != nil):
		return errors.New("the configuration needs either a Sink or Inbox, or Stdio with no Sink")
	case s.Stdio != nil && (s.Stdio.In == nil || s.Stdio.Out == nil):
		return errors.New("the configuration's Stdio needs In and Out")
	case (s.Private || s.Approvals || s.Keys != Keys{}) && !s.Keys.usable():
		return fmt.Errorf("the configuration needs two different Keys, each of at least %d letters, digits, hyphens and underscores", bearer.ShortestKey)
	case s.Port < NoPort || s.Port > 65535:
		return fmt.Errorf("%d is not a port", s.Port)
	case s.ToolNameLimit < shortestToolNameLimit || s.ToolNameLimit > longestToolName:
		return fmt.Errorf("the limit on tool names must be from %d to %d, not %d", shortestToolNameLimit, longestToolName, s.ToolNameLimit)
	}
	return nil
}
