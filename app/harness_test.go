package app_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a server on fakes.
type rig struct {
	*app.Server
	t     testing.TB
	sink  *fake.Sink
	store *fake.Store
	log   *observer.ObservedLogs
}

func start(t testing.TB, config app.Config) *rig {
	r := &rig{t: t, sink: &fake.Sink{}, store: &fake.Store{}}
	core, log := observer.New(zap.InfoLevel)
	r.log, config.Logger = log, cmp.Or(config.Logger, zap.New(core))
	if config.Sink == nil && config.Stdio == nil && !config.Inbox {
		config.Sink = r.sink
	}
	if config.Attachments == nil {
		config.Attachments = r.store
	}
	r.Server = check.Must(app.Start(t.Context(), config))
	t.Cleanup(func() { check.OK(t, r.Close()) })
	return r
}

// offline runs a test with no socket, on a fake clock.
func offline(t *testing.T, config app.Config, test func(*testing.T, *rig)) {
	config.Port = app.NoPort
	synctest.Test(t, func(t *testing.T) { test(t, start(t, config)) })
}

func (r *rig) prompt() domain.Prompt { return check.Must(r.sink.Next(r.t.Context())) }

func (r *rig) contents() (contents []string) {
	for _, prompt := range r.sink.Prompts() {
		contents = append(contents, prompt.Content)
	}
	return contents
}

// holdings counts what a server has sent and stored.
type holdings struct{ prompts, files, unfinishedUploads int }

func (r *rig) holdings() holdings {
	return holdings{len(r.sink.Prompts()), len(r.store.Files()), r.store.Unfinished()}
}

type peer struct {
	*fake.Peer
	t testing.TB
}

func (r *rig) dial(path string) peer { return peer{fake.Dial(r, path), r.t} }

func (r *rig) greet(hello domain.Envelope) peer {
	p := r.dial("/ws")
	hello.Kind = "hello"
	check.Same(r.t, check.Must(p.Frame(r.t.Context(), hello, nil)).Error, "")
	return p
}

func (r *rig) stream(format string) peer { return r.greet(domain.Envelope{Format: format}) }

func (p peer) frame(envelope domain.Envelope, payload string) domain.Ack {
	envelope.Kind = "data"
	return check.Must(p.Frame(p.t.Context(), envelope, []byte(payload)))
}

func (p peer) send(thread, payload string) domain.Ack {
	return p.frame(domain.Envelope{ThreadID: thread}, payload)
}

func (p peer) finish(thread, payload string) domain.Ack {
	return p.frame(domain.Envelope{ThreadID: thread, Fin: true}, payload)
}

func (p peer) attach(thread, chunk, payload string) domain.Ack {
	return p.frame(domain.Envelope{ThreadID: thread, Chunk: []byte(`{"kind":"attachment",` + chunk + `}`)}, payload)
}

// pipeline sends a fin without waiting for its reply.
func (p peer) pipeline(thread, payload string) {
	p.SendBinary(strings.NewReader(string(domain.Envelope{Kind: "data", ThreadID: thread, Fin: true}.Frame([]byte(payload)))))
}

// next returns the next message, or why there will be none.
func (p peer) next() string {
	message, err := p.Receive(p.t.Context())
	if err != nil {
		return err.Error()
	}
	return string(message)
}

type answer struct {
	code   int
	header http.Header
	body   string
}

func (a answer) String() string { return http.StatusText(a.code) + " " + strings.TrimSpace(a.body) }

func wantOK(t *testing.T, got answer, body string) {
	t.Helper()
	check.Same(t, strings.TrimSpace(got.body), body)
	check.Same(t, got.code, http.StatusOK)
}

func (a answer) id() string {
	var body struct{ ID string }
	_ = json.Unmarshal([]byte(a.body), &body)
	return body.ID
}

var web = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// request takes headers as name, value, name, value.
func (r *rig) request(method, path string, body io.Reader, headers ...string) answer {
	request := check.Must(http.NewRequestWithContext(r.t.Context(), method, r.URL()+path, body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := web.Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(check.Must(io.ReadAll(response.Body)))}
}

func (r *rig) get(path string, headers ...string) answer {
	return r.request("GET", path, nil, headers...)
}

func (r *rig) post(path, body string, headers ...string) answer {
	return r.request("POST", path, strings.NewReader(body), append([]string{"Content-Type", "application/json"}, headers...)...)
}

func later[T any](work func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- work() }()
	return result
}
