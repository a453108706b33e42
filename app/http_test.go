package app_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest/observer"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	form      = "application/x-www-form-urlencoded"
	multipart = "multipart/form-data; boundary=b"
)

// parts takes each part's disposition and content in turn.
func parts(fields ...string) (body string) {
	for i := 0; i < len(fields); i += 2 {
		body += "--b\r\nContent-Disposition: form-data; " + fields[i] + "\r\n\r\n" + fields[i+1] + "\r\n"
	}
	return body + "--b--\r\n"
}

func (r *rig) connect(request string) net.Conn {
	conn := check.Must(net.Dial("tcp", strings.TrimPrefix(r.URL(), "http://")))
	r.t.Cleanup(func() { _ = conn.Close() })
	check.Must(io.WriteString(conn, request))
	return conn
}

func TestPromptsAsPeopleSendThem(t *testing.T) {
	r := start(t, app.Config{})
	for _, c := range [][2]string{
		{"application/json", `{"text":"café\r\n"}`},
		{"Application/JSON; charset=utf-8", "\ufeff" + `{ "text": "caf\u00e9\r\n", "meta": null, "more": 1 }` + "\r\n"},
		{"text/plain", "\ufeffcafé\r\n"},
		{"text/plain", "\xff\xfec\x00a\x00f\x00\xe9\x00\r\x00\n\x00"},
		{`text/plain; charset="ISO-8859-1"`, "caf\xe9\r\n"},
		{form, "text=caf%C3%A9%0D%0A&submit=Send"},
		{multipart, parts(`name="file"; filename=""`, "", `name="text"`, "café\r\n")},
	} {
		id := r.post("/prompt", c[1], "Content-Type", c[0]).id()
		if len(id) != 16 {
			t.Fatalf("%q got the id %q", c, id)
		}
		check.Same(t, r.prompt(), domain.Prompt{ID: id, Content: "café\r\n", Meta: map[string]string{"kind": "prompt", "prompt_id": id}})
	}
	r.post("/prompt", `{"text":"x","reply":true,"meta":{"run":9007199254740993,"green":false,"half":"\ud83d"}}`)
	check.Mentions(t, r.prompt().Meta, "run:9007199254740993", "green:false", "half:\ufffd", "reply:expected")
	r.post("/prompt", parts(`name="any"; filename="é %221%22.pdf"`, "%PDF-1.7\n%%EOF", `name="meta"`, `{"run":1}`), "Content-Type", multipart)
	check.Mentions(t, r.prompt(), `Attached: é "1".pdf (application/pdf, 14 bytes)`, "run:1")
}

func TestRefusalsNameTheirCauseAndSendNothing(t *testing.T) {
	const json = "application/json"
	r, file := start(t, app.Config{}), parts(`name="f"; filename="a"`, "data")
	for _, c := range [][3]string{
		{json, `{}`, "missing or empty"}, {json, `{"Text":"x"}`, "missing or empty"}, {json, `{"text":5}`, "cannot be"}, {json, `{oops`, "not valid JSON"},
		{json, ``, "not valid JSON"}, {json, `{"text":"x","meta":{"labels":["a"]}}`, "labels"}, {json, `{"text":"x","meta":{"source":"x"}}`, "source"},
		{json, `{"text":"x","meta":[]}`, "JSON object"}, {json, `{"text":"x","wait":"yes"}`, "wait"}, {json, `{"text":"x","timeoutMs":-1}`, "timeoutMs"},
		{"text/plain", "caf\xe9", "UTF-8"}, {form, `{"text":"hi"}`, "Content-Type"}, {form, "text=caf%E9", "UTF-8"}, {form, "text=50% done", "URL-encoded"},
		{multipart, parts(`name="f"; filename="a"`, "data", `name="file"`, "shot.png"), "-F file=@path"}, {multipart, file[:len(file)-9], "EOF"},
		{form, "text=Delete the R&D folder only", "--data-urlencode"}, {json, `{"action":"opened"}`, "aiui-claude-channel webhook"},
		{multipart, file[:len(file)-4] + "\r\nContent-Disposition: form", "multipart"},
	} {
		check.Mentions(t, r.post("/prompt", c[1], "Content-Type", c[0]), `Bad Request {"ok":false`, c[2])
	}
	check.Mentions(t, r.post("/prompt?wait=maybe", `{"text":"x"}`), "Bad Request", "wait")
	check.Mentions(t, r.post("/prompt", "<a/>", "Content-Type", "application/xml"), "Unsupported Media Type", "multipart/form-data")
	for path, want := range map[string]string{"/nowhere": "Not Found", "/prompt": "Method Not Allowed", "/ws": "Bad Request", "/console/log": "Not Found"} {
		check.Mentions(t, r.get(path), want+` {"ok":false,"error":"`)
	}
	r.store.Fail(syscall.EROFS)
	check.Mentions(t, r.post("/prompt", file, "Content-Type", multipart), "Insufficient Storage", "read-only")
	r.sink.Fail(errors.New("the host has gone"))
	check.Mentions(t, r.post("/prompt", `{"text":"x"}`), "Service Unavailable", "not delivered: the host has gone")
	check.Same(t, r.holdings(), holdings{})
	check.Same(t, r.log.FilterMessage("request refused").Len(), 27)
}

func TestPendingRefusalCarriesItsID(t *testing.T) {
	r := start(t, app.Config{Sink: ports.SinkFunc(func(context.Context, domain.Prompt) error { return &ports.PendingError{} })})
	refusal := r.post("/prompt", `{"text":"x"}`)
	check.Mentions(t, refusal, "Service Unavailable", `"pending":true`)
	check.Mentions(t, r.get("/prompts/"+refusal.id()), `"status":"pending"`)
}

func TestHTTPSenderWhoLeavesWithdrawsThePrompt(t *testing.T) {
	waiting, ended := make(chan struct{}), make(chan error)
	r := start(t, app.Config{Sink: ports.SinkFunc(func(ctx context.Context, _ domain.Prompt) error {
		waiting <- struct{}{}
		<-ctx.Done()
		ended <- ctx.Err()
		return ctx.Err()
	})})
	for contentType, body := range map[string]string{"text/plain": "x", multipart: parts(`name="text"`, "x")} {
		conn := r.connect(fmt.Sprintf("POST /prompt HTTP/1.1\r\nHost: localhost\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s", contentType, len(body), body))
		<-waiting
		check.OK(t, conn.Close())
		check.Same(t, <-ended, context.Canceled)
	}
}

func TestGuardCoversEveryRoute(t *testing.T) {
	r := start(t, app.Config{AllowOrigins: []string{"https://staging.test"}})
	for _, path := range []string{"/", "/client.js", "/health", "/prompt", "/prompts/x", "/prompts/x/send", "/ws", "/tools", "/session", "/session/peers", "/console/log", "/nowhere"} {
		for _, method := range []string{"GET", "POST", "OPTIONS"} {
			refused := r.request(method, path, nil, "Origin", "https://other.test")
			check.Mentions(t, refused, "Forbidden", "--allow-origin")
			check.Same(t, refused.header.Get("Access-Control-Allow-Origin"), "")
			check.Mentions(t, r.request(method, path, nil, "Host", "other.test"), "Forbidden", "Host")
		}
	}
	preflight := r.request("OPTIONS", "/prompt", nil, "Origin", "https://staging.test")
	check.Mentions(t, preflight.header, "Access-Control-Allow-Origin:[https://staging.test]", "Idempotency-Key")
	check.Mentions(t, r.get("/console/tools", "Origin", "http://localhost:5173"), "Forbidden")
	check.Mentions(t, r.get("/console/tools", "Origin", r.URL()), "OK")
	check.Mentions(t, r.get("/").header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
}

func TestLimitBody(t *testing.T) {
	r := start(t, app.Config{})
	send := func(size int64) answer {
		return r.request("POST", "/prompt", io.LimitReader(check.Zeros{}, size), "Content-Type", "text/plain")
	}
	check.Mentions(t, send(32<<20), "OK")
	check.Mentions(t, send(32<<20+1), "Too Large", "32 MiB")
	check.Mentions(t, r.post("/session/publish", padded(`{"topic":"`, 4<<20)), "Not Found")
	check.Mentions(t, r.post("/session/publish", padded(`{"topic":"`, 20<<20)), "Too Large", "4 MiB")
}

func TestLimitIdempotencyKeyIsWordedAlikeOnBothTransports(t *testing.T) {
	const refusal = "over the limit: an idempotency key may be 256 bytes"
	r, longest := start(t, app.Config{}), strings.Repeat("k", 256)
	check.Same(t, r.post("/prompt", `{"text":"x"}`, "Idempotency-Key", longest).code, 200)
	check.Mentions(t, r.post("/prompt", `{"text":"x"}`, "Idempotency-Key", longest+"k"), "Bad Request", refusal)
	check.Same(t, r.stream("attachments").frame(domain.Envelope{ThreadID: "t", Fin: true, IdempotencyKey: longest + "k"}, "x").Error, refusal)
	check.Same(t, errors.Is(domain.Submission{IdempotencyKey: longest + "k"}.Check(), domain.ErrLimit), true)
}

func TestLimitWhatAMultipartBodyHoldsBeforeItsFile(t *testing.T) {
	r := start(t, app.Config{})
	ws := r.stream("attachments")
	for i := range 8 {
		check.Same(t, ws.send(fmt.Sprint(i), strings.Repeat("x", 32<<20)).Error, "")
	}
	// The file never ends, so only a refusal at the part before it is an answer.
	for field, want := range map[[2]string]string{{"text", "x"}: "256 MiB", {"meta", padded(`{"a":"`, 1<<20)}: "16 KiB"} {
		body := strings.TrimSuffix(parts(`name="`+field[0]+`"`, field[1], `name="f"; filename="a"`, "data"), "--b--\r\n")
		conn := r.connect("POST /prompt HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\nContent-Type: " + multipart + "\r\n\r\n" + body)
		check.Mentions(t, check.Must(bufio.NewReader(conn).ReadString('}')), want)
	}
}

func TestLimitConnections(t *testing.T) {
	r := start(t, app.Config{})
	for range 2048 {
		conn := r.connect("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
		check.Mentions(t, check.Must(bufio.NewReader(conn).ReadString('\n')), "200")
	}
	check.Mentions(t, r.get("/health"), `Service Unavailable {"ok":false`, "2,048")
}

func TestLimitTimeForHeaders(t *testing.T) {
	t.Parallel()
	conn := start(t, app.Config{}).connect("GET /health HTTP/1.1\r\nHost: localhost\r\n")
	_, err := conn.Read(make([]byte, 1))
	check.Same(t, err, io.EOF)
}

func TestALaterSessionTakesTheUsualPortOnceItIsFree(t *testing.T) {
	config := app.Config{Port: app.StablePort, Dir: t.TempDir()}
	first := start(t, config)
	if first.Info().Port != app.StablePortFor(config.Dir) {
		t.Skip("another program has this folder's port")
	}
	taken := make(chan struct{})
	core, _ := observer.New(zap.InfoLevel)
	config.Logger = zap.New(core, zap.Hooks(func(entry zapcore.Entry) error {
		if strings.Contains(entry.Message, "usual port too") {
			close(taken)
		}
		return nil
	}))
	second := start(t, config)
	check.OK(t, first.Close())
	<-taken
	first.post("/prompt", `{"text":"to the usual port"}`)
	second.post("/prompt", `{"text":"to its own"}`)
	check.Same(t, second.contents(), []string{"to the usual port", "to its own"})
}
