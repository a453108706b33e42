package http

import (
	"fmt"
	"net/http"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// maxHookBytes leaves room for the longest reply to be escaped.
const maxHookBytes = 8 << 20

func (s *Server) postHook(w http.ResponseWriter, r *http.Request) error {
	body, err := s.readText(r.Body, "", maxHookBytes)
	if err != nil {
		return err
	}
	var event domain.HookEvent
	if err := domain.DecodeJSON(body, &event); err != nil {
		return fmt.Errorf("bad body: %w", err)
	}
	s.options.Prompts.Hook(event)
	return writeOK(w)
}
