// Package route is what the HTTP adapter and the wiring that gives it routes have in common:
// a route, and who is calling it.
package route

import (
	"context"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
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

// WriteJSON answers with a value. With an error it has written nothing.
func WriteJSON(w http.ResponseWriter, code int, value any) error {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return err
	}
	body = append(body, '\n')
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(code)
	_, _ = w.Write(body) // a sender who has left cannot be told
	return nil
}

// Right is what a caller's key or token lets it do.
type Right int

// Each right includes those before it.
const (
	NoRight Right = iota
	MaySend
	MayApprove
)

// Caller is who made a request. The zero value is a script with no key.
// So is the console on a GET, which has no Origin, unless it shows its token.
type Caller struct {
	domain.Sender
	Right Right
}

// Pairing is what a page gets for its code.
type Pairing struct {
	Token string `json:"token"`
	// Instance names the run of the server with which the token ends.
	Instance string `json:"instance"`
	Approves bool   `json:"approves"`
}
