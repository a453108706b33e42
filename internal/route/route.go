// Package route is what the HTTP adapter and the features that add routes to it
// have in common: a route, who is calling it, and how it answers.
package route

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/units"
)

// Route is one method and path, served behind the guard.
type Route struct {
	Method string
	// Path is a chi pattern. A handler reads its {parameters} with [http.Request.PathValue].
	Path   string
	Access Access
	// Open lets in callers with no key, even on a private server.
	Open bool
	// Approving needs the approving key, even on a server that is not private.
	Approving bool
	// Serve must have written nothing if it returns an error, which is then logged and answered as JSON.
	Serve func(http.ResponseWriter, *http.Request) error
}

// Plain makes an ordinary handler a route's Serve.
func Plain(handler http.Handler) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		handler.ServeHTTP(w, r)
		return nil
	}
}

// Access says which of the callers that pass the guard may use a route.
type Access int

// Programs, which send no Origin, pass all three.
const (
	AnyPage Access = iota
	// ConsoleOnly is for routes that tell what other senders do.
	ConsoleOnly
	NoPage
)

// Right is what a caller's key or token lets it do.
type Right int

// Each right includes those before it.
const (
	NoRight Right = iota
	MaySend
	MayApprove
)

// Caller is who made a request. The zero value is a program with no key.
type Caller struct {
	// Origin is set for a page, except on a GET of its own origin.
	Origin string
	// Console is set if that origin is the server's own.
	Console bool
	Right   Right
}

type callerKey struct{}

// WithCaller returns a context that names the caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the caller of the request whose context this is.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// StatusError is an error with the status to answer it with.
type StatusError struct {
	Err  error
	Code int
}

func (e *StatusError) Error() string { return e.Err.Error() }
func (e *StatusError) Unwrap() error { return e.Err }

// WithStatus gives an error its status. One without gets 400, or the status of the domain error that it wraps.
func WithStatus(code int, err error) error { return &StatusError{err, code} }

// ReadJSON decodes a short body, of up to most bytes.
func ReadJSON(r *http.Request, most int, into any) error {
	body, err := io.ReadAll(io.LimitReader(r.Body, int64(most)+1))
	if err != nil {
		return fmt.Errorf("reading the body: %w", err)
	}
	if len(body) > most {
		return fmt.Errorf("%w: this route takes a body of up to %s", domain.ErrLimit, units.Bytes(int64(most)))
	}
	if err := domain.DecodeJSON(bytes.TrimPrefix(body, []byte("\ufeff")), into); err != nil {
		return fmt.Errorf("bad body: %w", err)
	}
	return nil
}

// Encode returns a value as JSON, as every answer has it.
func Encode(value any) ([]byte, error) {
	return json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// WriteJSON answers with a value. With an error it has written nothing.
func WriteJSON(w http.ResponseWriter, code int, value any) error {
	body, err := Encode(value)
	if err != nil {
		return WithStatus(http.StatusInternalServerError, err)
	}
	body = append(body, '\n')
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(code)
	_, _ = w.Write(body) // a sender who has left cannot be told
	return nil
}

// LineWriter returns a function that streams JSON lines to the client as they come.
func LineWriter(w http.ResponseWriter) func(line []byte) error {
	w.Header().Set("Content-Type", "application/x-ndjson")
	return func(line []byte) error {
		_, _ = w.Write(line) // Flush reports the error
		_, _ = io.WriteString(w, "\n")
		return http.NewResponseController(w).Flush()
	}
}
