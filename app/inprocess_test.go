package app_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// buildsExtension is the code under test: a tool and a route about builds.
func buildsExtension(*app.Server) app.Additions {
	type query struct {
		Build int `json:"build"`
	}
	status := app.NewTool("build_status", "Tells whether a build passed.", func(_ context.Context, in query) (string, error) {
		if in.Build != 12 {
			return "", errors.New("there is no such build")
		}
		return "green", nil
	})
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "build ", r.PathValue("id"), " is green") })
	return app.Additions{Tools: []app.Tool{status}, Routes: []app.Route{{Path: "/builds/{id}", Handler: page}}}
}

// A test of a program's own tool, with no JSON-RPC.
func ExampleServer_CallTool() {
	ctx := context.Background()
	server, err := app.Start(ctx, app.Config{Sink: &fake.Sink{}, Port: app.NoPort, Extensions: []app.Extension{buildsExtension}})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	if content, err := server.CallTool(ctx, "build_status", map[string]any{"build": 12}); err == nil {
		fmt.Println(content[0].Text)
	}
	_, err = server.CallTool(ctx, "build_status", map[string]any{"build": 13})
	fmt.Println(err)
	// Output:
	// green
	// there is no such build
}

// A test of a program's own route, through the guard and with no socket.
func ExampleServer_ServeHTTP() {
	server, err := app.Start(context.Background(), app.Config{Sink: &fake.Sink{}, Port: app.NoPort, Extensions: []app.Extension{buildsExtension}})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	for _, origin := range []string{"http://localhost:5173", "https://example.com"} {
		request, response := httptest.NewRequest(http.MethodGet, "http://localhost/builds/12", nil), httptest.NewRecorder()
		request.Header.Set("Origin", origin)
		server.ServeHTTP(response, request)
		fmt.Println(origin, response.Code)
	}
	// Output:
	// http://localhost:5173 200
	// https://example.com 403
}

func startInProcess(t *testing.T, config app.Config) *app.Server {
	config.Port, config.Dir = app.NoPort, t.TempDir()
	config.Extensions = append(config.Extensions, buildsExtension)
	server := check.Must(app.Start(t.Context(), config))
	t.Cleanup(func() { check.OK(t, server.Close()) })
	return server
}

func TestCallsInProcessMeetTheSameRules(t *testing.T) {
	keys, sink := app.Keys{Send: strings.Repeat("s", 22), Approve: strings.Repeat("a", 22)}, &fake.Sink{}
	server := startInProcess(t, app.Config{Sink: sink, Private: true, Keys: keys})
	ask := func(server *app.Server, method, url, key string) string {
		request, response := httptest.NewRequest(method, url, strings.NewReader(`{"text":"Hello."}`)), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+key)
		request.Header.Set("Content-Type", "application/json")
		server.ServeHTTP(response, request)
		return fmt.Sprint(response.Code, " ", response.Body)
	}
	check.Same(t, ask(server, "GET", "http://localhost/builds/12", keys.Send), "200 build 12 is green")
	check.Mentions(t, ask(server, "GET", "http://localhost/builds/12", "wrong"), "401 ")
	check.Mentions(t, ask(server, "GET", "/builds/12", keys.Send), "403 ", "use localhost")
	check.Mentions(t, ask(server, "GET", "http://localhost/health?nonce=1", ""), "200 ", "proofs")
	check.Mentions(t, ask(server, "POST", "http://localhost/prompt", keys.Send), "200 ")
	check.Same(t, check.Must(sink.Next(t.Context())).Content, "Hello.")

	misconfigured := startInProcess(t, app.Config{Sink: sink, AllowOrigins: []string{"*"}})
	check.Mentions(t, ask(misconfigured, "GET", "http://localhost/builds/12", ""), "500 ", "is not an origin")

	for arguments, want := range map[any]string{nil: "bad arguments", struct{ Build string }{}: "bad arguments", make(chan int): "encoding the arguments"} {
		_, err := server.CallTool(t.Context(), "build_status", arguments)
		check.Mentions(t, err, want)
	}
	_, err := server.CallTool(t.Context(), "hook", nil)
	check.Mentions(t, err, "no extension adds")
}

func TestAnEmbeddersToolThatFailsIsLogged(t *testing.T) {
	core, logged := observer.New(zap.WarnLevel)
	stdin, host := io.Pipe()
	defer host.Close()
	results, stdout := io.Pipe()
	defer results.Close()
	startInProcess(t, app.Config{Stdio: &app.Stdio{In: stdin, Out: stdout}, Logger: zap.New(core)})
	lines := bufio.NewScanner(results)
	for _, call := range []string{
		`"initialize","params":{"protocolVersion":"2025-11-25"}`,
		`"tools/call","params":{"name":"build_status","arguments":{"build":12}}`,
		`"tools/call","params":{"name":"build_status","arguments":{"build":13}}`,
	} {
		check.Must(fmt.Fprintf(host, `{"jsonrpc":"2.0","id":%q,"method":%s}`+"\n", call, call))
		check.Same(t, lines.Scan(), true)
	}
	failures := logged.FilterMessage("tool failed").All()
	check.Same(t, len(failures), 1)
	check.Mentions(t, failures[0].ContextMap(), "tool:build_status", "error:there is no such build")
}
