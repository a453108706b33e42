package http

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// lingerTimeout is how long the rest of a refused body is read. Closing on
// unread data resets the connection, and the sender would lose the refusal.
const lingerTimeout = 2 * time.Second

// failure is an error with what its answer says besides the message.
type failure struct {
	error
	code     int
	promptID string
	status   domain.Status
}

func (f *failure) Unwrap() error { return f.error }

func withStatus(code int, err error) error { return &failure{error: err, code: code} }

// handle answers a handler's error as JSON, and logs it.
func (s *Server) handle(handler func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handler(w, r); err != nil {
			s.refuse(w, r, err)
		}
	}
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	f, ok := errors.AsType[*failure](err)
	if !ok {
		f = &failure{error: err, code: codeOf(err)}
	}
	fields := []zap.Field{zap.String("route", r.Method+" "+r.URL.Path), zap.Int("code", f.code), zap.Error(err)}
	if origin := r.Header.Get("Origin"); origin != "" {
		fields = append(fields, zap.String("origin", origin))
	}
	if f.promptID != "" {
		fields = append(fields, zap.String("prompt", f.promptID))
	}
	s.options.Logger.Warn("request refused", fields...)

	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	if r.ContentLength != 0 {
		w.Header().Set("Connection", "close")
	}
	_ = writeJSON(w, f.code, struct {
		OK      bool          `json:"ok"`
		ID      string        `json:"id,omitzero"`
		Status  domain.Status `json:"status,omitzero"`
		Pending bool          `json:"pending,omitzero"`
		Error   string        `json:"error"`
	}{false, f.promptID, f.status, errors.Is(err, domain.ErrPending), err.Error()})
	if r.ContentLength != 0 && control.Flush() == nil && control.SetReadDeadline(time.Now().Add(lingerTimeout)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

func codeOf(err error) int {
	switch {
	case errors.Is(err, domain.ErrUnavailable):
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

func writeJSON(w http.ResponseWriter, code int, value any) error {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return withStatus(http.StatusInternalServerError, err)
	}
	body = append(body, '\n')
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(code)
	_, _ = w.Write(body) // a sender who has left cannot be told
	return nil
}

// lineWriter returns a function that streams JSON lines to the client as they come.
func lineWriter(w http.ResponseWriter) func(line []byte) error {
	w.Header().Set("Content-Type", "application/x-ndjson")
	return func(line []byte) error {
		_, _ = w.Write(line) // Flush reports the error
		_, _ = io.WriteString(w, "\n")
		return http.NewResponseController(w).Flush()
	}
}
