package app

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/pages"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Server is a running channel. It is safe for concurrent use.
type Server struct {
	life       *wiring.Lifetime
	settings   *settings
	dispatcher *prompts.Dispatcher
	tools      *pages.Tools
	endpoints  *endpoints
	close      func() error
	handler    func() (http.Handler, error)

	// These are filled in while the server is built and started.
	info       domain.ServerInfo
	addedTools []mcptool.Tool
}

// core is the server as its adapters and extensions get it, before it starts.
// An embedder's own components get the *Server, which depends on the adapters, and so start after them.
type core struct{ *Server }

func newCore(life *wiring.Lifetime, s *settings, dispatcher *prompts.Dispatcher, tools *pages.Tools, endpoints *endpoints) core {
	info := domain.ServerInfo{
		Schema: 2, Kind: "channel", Tag: s.Tag, PID: os.Getpid(), PPID: os.Getppid(), CWD: s.Dir, Private: s.Private,
		StartedAt: time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
	}
	if s.Debug {
		info.Kind = "debug"
	}
	return core{&Server{life: life, settings: s, dispatcher: dispatcher, tools: tools, endpoints: endpoints, info: info, close: life.Stop}}
}

type serverParts struct {
	fx.In
	Core core
	// Each of these starts after those above it, and stops before them. So waiting
	// senders hear that the host has gone while their connections are still open.
	Listening   listening
	Advertised  advertised
	Dispatching dispatching
	Hosted      hosted
}

func newServer(lifecycle fx.Lifecycle, parts serverParts) *Server {
	life := parts.Core.life
	lifecycle.Append(fx.Hook{
		OnStart: func(context.Context) error { return life.Start() },
		OnStop:  func(context.Context) error { return life.Stop() },
	})
	return parts.Core.Server
}

// ownApplication makes Close stop the fx application, which exists only for this server.
func (s *Server) ownApplication(application *fx.App) {
	s.close = sync.OnceValue(func() error { return application.Stop(context.Background()) })
}

// Info returns the server's registry entry. The port is known once it has started.
func (s *Server) Info() domain.ServerInfo { return s.info }

// URL returns the server's address, such as http://127.0.0.1:24817.
func (s *Server) URL() string { return fmt.Sprintf("http://127.0.0.1:%d", s.info.Port) }

// Close tells waiting senders, closes every connection and leaves the registry.
// It returns within a quarter of a second whatever peers do, and may be called again.
// An fx application that has [Module] in it carries on.
func (s *Server) Close() error { return s.close() }

// ServeConn runs a connection of any transport as a client of "/ws", "/tools",
// "/session" or "/feed". It blocks until the connection ends, and closes it. No guard applies.
func (s *Server) ServeConn(path string, conn ports.Conn) error {
	return s.endpoints.serve(domain.Sender{}, path, conn)
}

// Send delivers a prompt to the host or to the queue, as POST /prompt does, and returns its id.
// With [domain.ErrPending] the id is returned too, and the prompt may still arrive; with any other error it never will.
func (s *Server) Send(ctx context.Context, prompt client.Prompt) (promptID string, err error) {
	ctx, release := s.life.Bound(ctx)
	defer release()
	log := s.settings.Logger.With(zap.String("format", "go"))
	defer func() {
		if err != nil && promptID == "" {
			log.Warn("send refused", zap.Error(err))
		}
	}()
	draft := s.dispatcher.NewDraft(prompts.Source{Context: ctx, Log: log})
	defer draft.Discard()
	for _, file := range prompt.Files {
		stored, err := draft.Attach(file.Name, file.Type)
		if err != nil {
			return "", err
		}
		if _, err := io.Copy(stored, file.Content); err != nil {
			return "", fmt.Errorf("attaching %s: %w", file.Name, err)
		}
	}
	submission := domain.Submission{Text: prompt.Text, Meta: prompt.Meta, ExpectsReply: prompt.ExpectsReply, IdempotencyKey: prompt.IdempotencyKey, Now: prompt.Now, Schema: prompt.Schema}
	if err := draft.Seal(submission); err != nil {
		return "", err
	}
	return draft.Send()
}

// Wait returns the answer to a prompt that was sent with ExpectsReply, or why none came.
// It waits, and calls progress if that is set, as [client.Client.Wait] does.
func (s *Server) Wait(ctx context.Context, promptID string, progress func(domain.Update)) (string, error) {
	ctx, release := s.life.Bound(ctx)
	defer release()
	timeout := 10 * time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		timeout = time.Until(deadline)
	}
	final, err := s.dispatcher.Await(ctx, promptID, timeout, func(update domain.Update) {
		if progress != nil && update.Kind != domain.UpdateStep && (!update.Final || update.Provisional) {
			progress(update)
		}
	})
	if err != nil {
		return "", err
	}
	return final.Text, nil
}

// Reply records the model's answer to a prompt, or a progress note, and passes it to whoever waits.
func (s *Server) Reply(promptID string, reply domain.Reply) error {
	return s.dispatcher.Reply(promptID, reply)
}

// FetchInbox returns the oldest queued prompts, up to 64 KiB of them, or just one if hooks
// report the session's turns. It marks them seen. With none queued it waits up to wait for one. It needs [Config.Inbox].
func (s *Server) FetchInbox(ctx context.Context, wait time.Duration) ([]domain.Prompt, error) {
	return s.dispatcher.FetchInbox(ctx, wait)
}

// PageTools returns what connected pages offer, in order of arrival. It must not be changed.
func (s *Server) PageTools() []domain.Registration { return s.tools.Registrations() }

// ListedTools returns the page tools as MCP tools, sorted by name. It must not be changed.
func (s *Server) ListedTools() []domain.ListedTool { return s.tools.Listed() }

// ListedToolsChanged gets a value when ListedTools has a new answer. It serves one receiver, which is the host if there is [Stdio].
func (s *Server) ListedToolsChanged() <-chan struct{} { return s.tools.Changed() }

// CallPageTool runs a tool in a page, as the model would. A page's value comes as JSON in one text block.
func (s *Server) CallPageTool(ctx context.Context, call domain.ToolCall) ([]domain.Content, error) {
	return s.tools.Call(ctx, call)
}
