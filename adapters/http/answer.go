package http

import (
	"errors"
	"io"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// lingerTimeout is how long the rest of a refused body is read. Closing on
// unread data resets the connection, and the sender would lose the refusal.
const lingerTimeout = 2 * time.Second

// statusError is an error with the status to answer it with.
type statusError struct {
	error
	code int
}

func (e *statusError) Unwrap() error { return e.error }

// withStatus gives an error its status. One without gets 400, or the status of the domain error that it wraps.
func withStatus(code int, err error) error { return &statusError{err, code} }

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
		Partly   bool            `json:"partly,omitzero"`
		Activity domain.Activity `json:"activity,omitzero"`
		Error    string          `json:"error"`
	}{Pending: errors.Is(err, domain.ErrPending), Partly: errors.Is(err, domain.ErrOnlyPartly), Error: err.Error()}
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
	_ = writeJSON(w, code, answer) // it always encodes
	if r.ContentLength != 0 && control.Flush() == nil && control.SetReadDeadline(time.Now().Add(lingerTimeout)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

func codeOf(err error) int {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.code
	}
	switch {
	case errors.Is(err, domain.ErrUnavailable), errors.Is(err, domain.ErrPending), errors.Is(err, domain.ErrStopping):
		return http.StatusServiceUnavailable
	case errors.Is(err, domain.ErrStorage):
		return http.StatusInsufficientStorage
	case errors.Is(err, domain.ErrLimit):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, domain.ErrNotYours):
		return http.StatusForbidden
	case errors.Is(err, domain.ErrOver), errors.Is(err, domain.ErrNotNow), errors.Is(err, domain.ErrOnlyPartly):
		return http.StatusConflict
	case errors.Is(err, domain.ErrKeyReused):
		return http.StatusUnprocessableEntity
	case errors.Is(err, domain.ErrUnknownPrompt):
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}
