package app

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

var registryModule = fx.Module("registry", fx.Provide(newAdvertisement))

// A cleared cache takes the entry with it. The server looks for it now and then, and soon after any prompt.
const (
	entryCheckInterval = 30 * time.Second
	entryCheckDelay    = 250 * time.Millisecond
)

// advertised stands for the registry entry.
type advertised struct{}

// advertisement keeps the server's entry in the registry while it listens.
type advertisement struct {
	server *Server

	// ioMu keeps a check from writing the entry back after it was removed.
	ioMu    sync.Mutex
	stopped bool
	warned  bool

	timerMu sync.Mutex
	timer   *time.Timer // nil until the start
	soon    bool        // the timer is set to the short delay
}

func newAdvertisement(life *wiring.Lifetime, server core, _ listening) advertised {
	if server.settings.Registry != nil && server.settings.Port != NoPort {
		a := &advertisement{server: server.Server}
		server.dispatcher.Observe(func(domain.PromptEvent) { a.checkSoon() })
		life.Hook(a.start, a.stop)
	}
	return advertised{}
}

func (a *advertisement) start() error {
	a.add()
	a.timerMu.Lock()
	defer a.timerMu.Unlock()
	a.timer = time.AfterFunc(entryCheckInterval, a.check)
	return nil
}

func (a *advertisement) add() {
	s := a.server.settings
	err := s.Registry.Add(a.server.info)
	if err != nil && !a.warned {
		s.Logger.Warn("the registry entry was not written, so quick and the hooks cannot find this server", zap.Error(err))
	}
	a.warned = err != nil
}

func (a *advertisement) checkSoon() {
	a.timerMu.Lock()
	defer a.timerMu.Unlock()
	if a.timer != nil && !a.soon {
		a.soon = true
		a.timer.Reset(entryCheckDelay)
	}
}

func (a *advertisement) check() {
	a.ioMu.Lock()
	defer a.ioMu.Unlock()
	if a.stopped {
		return
	}
	a.timerMu.Lock()
	a.soon = false
	a.timer.Reset(entryCheckInterval)
	a.timerMu.Unlock()
	entries, _ := a.server.settings.Registry.List() // if it cannot be read, adding tells why
	if !slices.ContainsFunc(entries, func(entry domain.ServerInfo) bool { return entry.PID == a.server.info.PID }) {
		a.add()
	}
}

func (a *advertisement) stop(context.Context) error {
	a.ioMu.Lock()
	defer a.ioMu.Unlock()
	a.stopped = true
	a.timerMu.Lock()
	if a.timer != nil {
		a.timer.Stop()
		a.timer = nil
	}
	a.timerMu.Unlock()
	if err := a.server.settings.Registry.Remove(a.server.info.PID); err != nil {
		a.server.settings.Logger.Warn("the registry entry was not removed", zap.Error(err))
	}
	return nil
}

// sessions returns the user's sessions, this one among them. A server with no registry knows of none.
func (s *Server) sessions(ctx context.Context) ([]domain.SessionState, error) {
	if s.settings.Registry == nil {
		return nil, nil
	}
	return destination.States(ctx, s.settings.Registry, s.info.PID)
}
