package http

import (
	"errors"
	"io"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// lingerTimeout is how long the rest of a refused body is read. Closing on
// unread data resets the connection, and the sender would lose the refusal.
const lingerTimeout = 2 * time.Second

// promptError is an error about a prompt that has an id, which its answer then gives.
type promptError struct {
	error
	id   string
	last domain.Update
}

func (e *promptError) Unwrap() error { return e.error }

// handle answers a handler's error as JSON, and logs it.
func (s *Server) handle(handler func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handler(w, r); err != nil {
			s.refuse(w, r, err)
		}
	}
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	code := codeOf(err)
	answer := struct {
		OK       bool            `json:"ok"`
		ID       string          `json:"id,omitzero"`
		Status   domain.Status   `json:"status,omitzero"`
		Pending  bool            `json:"pending,omitzero"`
		Activity domain.Activity `json:"activity,omitzero"`
		Error    string          `json:"error"`
	}{Pending: errors.Is(err, domain.ErrPending), Error: err.Error()}
	fields := []zap.Field{zap.String("route", r.Method+" "+r.URL.Path), zap.Int("code", code), zap.Error(err)}
	if origin := r.Header.Get("Origin"); origin != "" {
		fields = append(fields, zap.String("origin", origin))
	}
	if prompt, ok := errors.AsType[*promptError](err); ok {
		answer.ID, answer.Status, answer.Activity = prompt.id, prompt.last.Status, prompt.last.Activity
		fields = append(fields, zap.String("prompt", prompt.id))
	}
	s.options.Logger.Warn("request refused", fields...)

	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	if r.ContentLength != 0 {
		w.Header().Set("Connection", "close")
	}
	_ = route.WriteJSON(w, code, answer) // it always encodes
	if r.ContentLength != 0 && control.Flush() == nil && control.SetReadDeadline(time.Now().Add(lingerTimeout)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

func codeOf(err error) int {
	if status, ok := errors.AsType[*route.StatusError](err); ok {
		return status.Code
	}
	switch {
	case errors.Is(err, domain.ErrUnavailable), errors.Is(err, domain.ErrPending), errors.Is(err, domain.ErrStopping):
		return http.StatusServiceUnavailable
	case errors.Is(err, domain.ErrStorage):
		return http.StatusInsufficientStorage
	case errors.Is(err, domain.ErrLimit):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, domain.ErrUnknownPrompt):
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}
