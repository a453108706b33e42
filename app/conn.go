package app

import (
	"context"
	"fmt"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/closecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/ids"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/logfield"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func (s *Server) serveConn(path string, conn ports.Conn, origin string) error {
	defer conn.Close(closecode.Normal, "")
	id := ids.New()
	log := s.parts.Settings.Logger.With(zap.String("conn", id))
	var serve func(life context.Context, clientID string, conn ports.Conn, log *zap.Logger) error
	switch path {
	case "/ws":
		serve = s.parts.Streams.Serve
	case "/tools":
		serve = s.parts.Tools.Serve
	case "/session":
		serve = s.parts.Bus.Serve
	default:
		err := fmt.Errorf("there is no endpoint %q: use /ws, /tools or /session", path)
		conn.Close(closecode.PolicyViolation, err.Error())
		return err
	}
	if !s.admit() {
		conn.Close(closecode.GoingAway, errShutdown.Error())
		return errShutdown
	}
	defer s.conns.Done()
	log.Info("connection opened", zap.String("route", path), logfield.Optional("origin", origin))
	cause := serve(s.parts.Life, id, conn, log)
	log.Info("connection closed", zap.String("route", path), zap.String("cause", cause.Error()))
	if s.parts.Life.Err() != nil {
		conn.Close(closecode.GoingAway, errShutdown.Error())
	}
	return nil
}

func (s *Server) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parts.Life.Err() != nil {
		return false
	}
	s.conns.Add(1)
	return true
}
