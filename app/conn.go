package app

import (
	"context"
	"fmt"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/ids"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func (s *Server) serveConn(path string, conn ports.Conn, origin string) error {
	const normal, goingAway, policyViolation = 1000, 1001, 1008
	defer conn.Close(normal, "")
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
		conn.Close(policyViolation, err.Error())
		return err
	}
	if !s.admit() {
		conn.Close(goingAway, errShutdown.Error())
		return errShutdown
	}
	defer s.conns.Done()
	log.Info("connection opened", zap.String("route", path), originField(origin))
	cause := serve(s.parts.Life, id, conn, log)
	log.Info("connection closed", zap.String("route", path), zap.String("cause", cause.Error()))
	if s.parts.Life.Err() != nil {
		conn.Close(goingAway, errShutdown.Error())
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

func originField(origin string) zap.Field {
	if origin == "" {
		return zap.Skip()
	}
	return zap.String("origin", origin)
}
