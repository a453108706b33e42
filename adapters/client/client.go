// Package client sends prompts to a channel, joins its bus and offers it tools.
//
// Every wait ends with the context that it is given. Nothing is sent twice, and
// nothing reconnects by itself.
package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/bearer"
)

// ErrOutcomeUnknown marks a prompt whose connection ended before the server
// answered. It may have been delivered. Sending it again is safe only with the
// same idempotency key, to a server whose [domain.Health] has the same Instance.
var ErrOutcomeUnknown = errors.New("it is not known whether the prompt was delivered")

// Refusal is the server's reason for not doing what was asked.
type Refusal struct {
	Message string
	// Retry means that nothing was lost, and the same request may succeed later.
	Retry bool
	// Pending means that the prompt is partly written and will arrive when the host reads again.
	Pending bool
	// Partly means that an undo was refused only because it would not take everything back.
	Partly bool
	// PromptID and Status describe the prompt, if one was sent.
	PromptID string
	Status   domain.Status
	// Code is the HTTP status, if the refusal came with one.
	Code int
}

func (r *Refusal) Error() string { return r.Message }

// Client talks to one server. It is safe for concurrent use.
type Client struct {
	url  string
	http *http.Client
}

// New returns a client for the server at a URL such as http://127.0.0.1:24817.
func New(serverURL string) *Client {
	return newClient(strings.TrimSuffix(serverURL, "/"), bearer.Transport{})
}

// WithKey returns a client that gives a private server this key, whatever answers at its URL.
func (c *Client) WithKey(key string) *Client { return newClient(c.url, bearer.Transport{Key: key}) }

// WithLocalKey is like [Client.WithKey], but gives the key only to a server that first proves that it
// holds it, since any user can take the port of a server that has died. The URL must be the server's own, with no proxy between.
func (c *Client) WithLocalKey(key string) *Client {
	return newClient(c.url, bearer.Transport{Key: key, NeedsProof: true})
}

// WithPrivateKey is like [Client.WithLocalKey], for a server that is known to be private, as
// from [domain.ServerInfo]. Whatever gives no proof is then sent nothing at all.
func (c *Client) WithPrivateKey(key string) *Client {
	return newClient(c.url, bearer.Transport{Key: key, NeedsProof: true, Private: true})
}

func newClient(serverURL string, transport bearer.Transport) *Client {
	// With no redirect, and a transport that uses no proxy, a prompt goes only where it was sent.
	refuseRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{url: serverURL, http: &http.Client{Transport: transport, CheckRedirect: refuseRedirect}}
}

// Health describes the server.
func (c *Client) Health(ctx context.Context) (health domain.Health, err error) {
	err = c.call(ctx, http.MethodGet, "/health", nil, nil, &health)
	return health, err
}

// Receipt returns what is known about a prompt.
func (c *Client) Receipt(ctx context.Context, promptID string) (receipt domain.Receipt, err error) {
	err = c.call(ctx, http.MethodGet, "/prompts/"+url.PathEscape(promptID), nil, nil, &receipt)
	return receipt, err
}

// History returns up to limit of the project's prompts, newest first. With an id
// in before, it returns those that came before that one. Only an empty list means that there are no more.
func (c *Client) History(ctx context.Context, limit int, before string) ([]domain.HistoryEntry, error) {
	var answer struct {
		Prompts []domain.HistoryEntry `json:"prompts"`
	}
	err := c.call(ctx, http.MethodGet, fmt.Sprintf("/prompts?limit=%d&before=%s", limit, url.QueryEscape(before)), nil, nil, &answer)
	return answer.Prompts, err
}

// Diff returns what Claude changed for a prompt, as a diff in git's format.
func (c *Client) Diff(ctx context.Context, promptID string) (string, error) {
	body, err := c.request(ctx, http.MethodGet, "/prompts/"+url.PathEscape(promptID)+"/diff", nil, nil)
	if err != nil {
		return "", err
	}
	defer body.Close()
	diff, err := io.ReadAll(io.LimitReader(body, maxAnswerBytes))
	return string(diff), err
}

// Stop asks for an end of the work on a prompt. Only a wait that then ends with no answer shows that it has stopped.
func (c *Client) Stop(ctx context.Context, promptID string) (domain.StopState, error) {
	var answer struct {
		State domain.StopState `json:"state"`
	}
	err := c.call(ctx, http.MethodPost, "/prompts/"+url.PathEscape(promptID)+"/stop", nil, nil, &answer)
	return answer.State, err
}

// Answer answers the questions that Claude asks in a prompt's own turn. It maps each question to its answer.
func (c *Client) Answer(ctx context.Context, promptID string, answers map[string]string) error {
	return c.Call(ctx, http.MethodPost, "/prompts/"+url.PathEscape(promptID)+"/answer", nil, map[string]any{"answers": answers}, &struct{}{})
}

// Undo puts a prompt's files back as they were before it, or changes nothing. With partly, it does so even if that may not be all.
func (c *Client) Undo(ctx context.Context, promptID string, partly bool) (result domain.UndoResult, err error) {
	err = c.Call(ctx, http.MethodPost, "/prompts/"+url.PathEscape(promptID)+"/undo", nil, map[string]bool{"partly": partly}, &result)
	return result, err
}

// Redo gives back what [Client.Undo] overwrote or removed.
func (c *Client) Redo(ctx context.Context, promptID string) (result domain.UndoResult, err error) {
	err = c.call(ctx, http.MethodPost, "/prompts/"+url.PathEscape(promptID)+"/redo", nil, nil, &result)
	return result, err
}

// ClearHistory deletes the project's history, and what the server has of it in memory.
func (c *Client) ClearHistory(ctx context.Context) error {
	return c.call(ctx, http.MethodDelete, "/prompts", nil, nil, &struct{}{})
}

// SendNow has a queued prompt join the running turn.
func (c *Client) SendNow(ctx context.Context, promptID string) error {
	return c.call(ctx, http.MethodPost, "/prompts/"+url.PathEscape(promptID)+"/send", nil, nil, &struct{}{})
}

// AwaitTaken is like [Client.Receipt], but first waits while an idle session has the prompt and has
// not taken it. That lasts a few seconds at most. If it is not taken, the receipt has the cause.
func (c *Client) AwaitTaken(ctx context.Context, promptID string) (receipt domain.Receipt, err error) {
	err = c.call(ctx, http.MethodGet, "/prompts/"+url.PathEscape(promptID)+"?taken=true", nil, nil, &receipt)
	return receipt, err
}

// Call uses a JSON route that the client has no method for, such as an extension's, and
// decodes a successful answer into answer. header and body may be nil.
func (c *Client) Call(ctx context.Context, method, path string, header http.Header, body, answer any) error {
	if body == nil {
		return c.call(ctx, method, path, header, nil, answer)
	}
	encoded, err := encodeCallers(body)
	if err != nil {
		return err
	}
	withType := http.Header{"Content-Type": {"application/json"}}
	maps.Copy(withType, header)
	return c.call(ctx, method, path, withType, bytes.NewReader(encoded), answer)
}

// Get returns the body of a route that streams, or that gives no JSON. The caller closes it.
func (c *Client) Get(ctx context.Context, path string) (io.ReadCloser, error) {
	return c.request(ctx, http.MethodGet, path, nil, nil)
}

func (c *Client) call(ctx context.Context, method, path string, header http.Header, body io.Reader, answer any) error {
	response, err := c.request(ctx, method, path, header, body)
	if err != nil {
		return err
	}
	defer response.Close()
	return decode(response, answer)
}

// request returns the body of a successful answer, and any other as a *Refusal.
func (c *Client) request(ctx context.Context, method, path string, header http.Header, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return nil, &Refusal{Message: err.Error()}
	}
	if header != nil {
		request.Header, request.Host = header, header.Get("Host")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, refusalOf(response)
	}
	return response.Body, nil
}

func refusalOf(response *http.Response) *Refusal {
	var body struct {
		Error   string        `json:"error"`
		ID      string        `json:"id"`
		Status  domain.Status `json:"status"`
		Pending bool          `json:"pending"`
		Partly  bool          `json:"partly"`
	}
	if decode(response.Body, &body) != nil || body.Error == "" {
		body.Error = "the server answered " + response.Status
	}
	retry := response.StatusCode == http.StatusServiceUnavailable && body.ID == ""
	return &Refusal{Message: body.Error, Retry: retry, Pending: body.Pending, Partly: body.Partly, PromptID: body.ID, Status: body.Status, Code: response.StatusCode}
}

// maxAnswerBytes is above anything that a server sends.
const maxAnswerBytes = 64 << 20

func decode(body io.Reader, target any) error {
	data, err := io.ReadAll(io.LimitReader(body, maxAnswerBytes))
	if err != nil {
		return err
	}
	if err := domain.DecodeJSON(data, target); err != nil {
		return fmt.Errorf("the server's answer is %w", err)
	}
	return nil
}

func (c *Client) dial(ctx context.Context, path string) (*websocket.Conn, error) {
	socket, response, err := websocket.Dial(ctx, c.url+path, &websocket.DialOptions{HTTPClient: c.http}) //nolint:bodyclose // the library closes it
	if err != nil {
		if response != nil && response.Body != nil {
			return nil, refusalOf(response)
		}
		if cause, ok := errors.AsType[*net.OpError](err); ok {
			return nil, cause
		}
		return nil, err
	}
	socket.SetReadLimit(maxAnswerBytes)
	return socket, nil
}
