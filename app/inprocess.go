package app

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
)

// ServeHTTP answers a request as the server's port would, through the guard and the route's rules, even under [NoPort].
// It is for tests, with [net/http/httptest]. The guard wants a Host on loopback, as in http://localhost/builds/12.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler, err := s.handler()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	ctx, release := s.life.Bound(r.Context())
	defer release()
	handler.ServeHTTP(w, r.WithContext(ctx))
}

// CallTool runs a tool that an [Extension] added, as the model would, and needs no [Stdio]. It is for tests.
// The arguments are encoded by encoding/json, and checked against the tool's schema. The error is what the model would be told.
func (s *Server) CallTool(ctx context.Context, name string, arguments any) ([]domain.Content, error) {
	encoded, err := encodeArguments(arguments)
	if err != nil {
		return nil, err
	}
	for _, tool := range slices.Backward(s.addedTools) { // a later one replaces an earlier
		if tool.Name == name && tool.Caller == mcptool.Model {
			ctx, release := s.life.Bound(ctx)
			defer release()
			return tool.Run(ctx, encoded)
		}
	}
	return nil, fmt.Errorf("no extension adds a tool %q", name)
}
