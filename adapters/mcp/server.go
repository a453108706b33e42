// Package mcp is the channel's face to Claude Code: an MCP server over stdio
// that pushes prompts and offers the model its tools.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	// newestRevision is the last under which Claude Code registers a server as a channel.
	newestRevision = "2025-11-25"
	// registrationDelay outlasts the 25 ms or so after the handshake in which Claude Code loses pushes.
	registrationDelay = 100 * time.Millisecond
)

// Backend is what the model's tools call.
type Backend interface {
	Info() domain.ServerInfo
	Reply(promptID string, reply domain.Reply) error
	FetchInbox(ctx context.Context, wait time.Duration) ([]domain.Prompt, error)
	// ReturnToInbox puts back fetched prompts that never reached the model.
	ReturnToInbox([]domain.Prompt)
	PageTools() []domain.Registration
	ListedTools() []domain.ListedTool
	ListedToolsChanged() <-chan struct{}
	CallPageTool(ctx context.Context, call domain.ToolCall) ([]domain.Content, error)
	// AddedTools replace built-in tools, and earlier ones, of the same name.
	AddedTools() []mcptool.Tool
	AddedInstructions() string
}

// Options configure a [Server]. The zero value works.
type Options struct {
	// Version is reported to the host.
	Version string
	// Inbox offers the inbox tool.
	Inbox bool
	// Session, if set, describes the host's session for channel_info, or returns nil.
	Session func(context.Context) json.RawMessage
	Logger  *zap.Logger
}

// Server is an MCP server named "aiui". It is a [ports.PromptSink] from the
// start: prompts wait, in order, until a host has connected through [Server.Serve].
type Server struct {
	options Options
	out     *lineWriter

	// queue admits one prompt at a time, in order of arrival.
	queue chan struct{}
	ready chan struct{}
	// session ends with the connection to the host.
	session context.Context
	end     context.CancelCauseFunc
}

var _ ports.PromptSink = (*Server)(nil)

// NewServer returns an unconnected server.
func NewServer(options Options) *Server {
	options.Logger = cmp.Or(options.Logger, zap.NewNop())
	s := &Server{options: options, queue: make(chan struct{}, 1), ready: make(chan struct{})}
	s.session, s.end = context.WithCancelCause(context.Background())
	return s
}

var (
	errHostGone = errors.New("the host has gone")
	errStopped  = domain.ErrStopping
)

// Serve speaks MCP on in and out, once. It returns nil when in or ctx ends, and
// an error if either stream breaks. It does not wait for a blocked read or
// write, which ends when the caller closes that stream.
func (s *Server) Serve(ctx context.Context, backend Backend, in io.Reader, out io.Writer) error {
	defer context.AfterFunc(ctx, func() { s.end(errStopped) })()
	s.out = newLineWriter(out, func(err error) { s.end(fmt.Errorf("writing to the host: %w", err)) })
	conn := newConnection(in, s.out, s.end, s.options.Logger)
	tools := newToolbox(backend, s.options, &conn.cancels)

	server := sdk.NewServer(&sdk.Implementation{Name: "aiui", Version: cmp.Or(s.options.Version, "dev")}, &sdk.ServerOptions{
		Instructions: instructions(s.options.Inbox, backend.AddedInstructions()),
		Capabilities: &sdk.ServerCapabilities{
			Experimental: map[string]any{"claude/channel": map[string]any{}},
			Tools:        &sdk.ToolCapabilities{ListChanged: true},
		},
		SupportedProtocolVersions: slices.DeleteFunc(sdk.SupportedProtocolVersions(), func(v string) bool { return v > newestRevision }),
		InitializedHandler:        s.initialized,
	})
	server.AddReceivingMiddleware(tools.middleware)
	if _, err := server.Connect(ctx, conn, nil); err != nil {
		s.end(err)
		return err
	}
	go s.announceToolChanges(backend.ListedToolsChanged())

	<-s.session.Done()
	cause := context.Cause(s.session)
	s.options.Logger.Info("host disconnected", zap.String("cause", cause.Error()))
	if errors.Is(cause, errHostGone) {
		<-conn.drained
	} else if !errors.Is(cause, errStopped) {
		return cause
	}
	return nil
}

// SendPrompt implements [ports.PromptSink]. It returns nil once the whole line is in the host's pipe.
func (s *Server) SendPrompt(ctx context.Context, prompt domain.Prompt) error {
	line := promptLine(prompt)
	if len(line) >= maxLineBytes {
		return errors.New("the prompt is too long for one line to the host, which is under " + units.Bytes(maxLineBytes))
	}
	if err := acquire(ctx, s.session, s.queue); err != nil {
		return err
	}
	defer func() { <-s.queue }()
	select {
	case <-s.ready:
	case <-s.session.Done():
		return context.Cause(s.session)
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.out.write(ctx, s.session, line)
}

func (s *Server) initialized(_ context.Context, request *sdk.InitializedRequest) {
	params := request.Session.InitializeParams()
	host := cmp.Or(params.ClientInfo, &sdk.Implementation{})
	s.options.Logger.Info("host connected", zap.String("host", host.Name), zap.String("hostVersion", host.Version))
	time.AfterFunc(registrationDelay, func() { close(s.ready) })
}

func (s *Server) announceToolChanges(changed <-chan struct{}) {
	select {
	case <-s.ready:
	case <-s.session.Done():
	}
	for s.session.Err() == nil {
		select {
		case <-changed:
			_ = s.out.write(s.session, s.session, []byte(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`+"\n")) // a failure ends the session
		case <-s.session.Done():
		}
	}
}
