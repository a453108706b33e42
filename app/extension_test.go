package app_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"go.uber.org/fx"
	"go.uber.org/fx/fxtest"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func adding(additions app.Additions) []app.Extension {
	return []app.Extension{func(*app.Server) app.Additions { return additions }}
}

func TestPortsComeThroughFxAndConfigWins(t *testing.T) {
	provided, configured := &fake.Sink{}, &fake.Sink{}
	registry, history, store := &fake.Registry{}, &fake.History{}, &fake.Store{}
	for _, config := range []app.Config{{}, {Sink: configured}} {
		var server *app.Server
		application := fxtest.New(t, fx.NopLogger, app.Module, fx.Supply(config), fx.Populate(&server),
			fx.Provide(func() (ports.PromptSink, ports.Registry, ports.History, ports.AttachmentStore) {
				return provided, registry, history, store
			})).RequireStart()
		check.Must(server.Send(t.Context(), client.Prompt{Files: []client.File{{Name: "a.txt", Content: strings.NewReader("a")}}}))
		check.Same(t, check.Must(registry.List()), []domain.ServerInfo{server.Info()})
		application.RequireStop()
	}
	stored := check.Must(history.List(domain.HistoryQuery{Limit: 9}))
	check.Same(t, []int{len(provided.Prompts()), len(configured.Prompts()), len(stored), len(store.Files())}, []int{1, 1, 2, 2})
}

func TestCloseStopsTheServerAndLeavesTheEmbeddersApplication(t *testing.T) {
	var server *app.Server
	stopped := false
	application := fxtest.New(t, fx.NopLogger, app.Module, fx.Supply(app.Config{Sink: &fake.Sink{}}), fx.Populate(&server),
		fx.Invoke(func(lifecycle fx.Lifecycle) { lifecycle.Append(fx.StopHook(func() { stopped = true })) })).RequireStart()
	check.OK(t, server.Close())
	_, err := client.New(server.URL()).Health(t.Context())
	check.Mentions(t, err, "dial")
	_, err = server.Send(t.Context(), client.Prompt{Text: "late"})
	check.Mentions(t, err, domain.ErrStopping.Error())
	check.Same(t, stopped, false)
	application.RequireStop()
	check.Same(t, stopped, true)
}

func TestABadExtensionFailsTheStart(t *testing.T) {
	run := func(context.Context, struct{}) (string, error) { return "", nil }
	route := app.Route{Path: "/a", Handler: http.NotFoundHandler()}
	for want, additions := range map[string]app.Additions{
		"has no handler":       {Routes: []app.Route{{Path: "/a"}}},
		"/a is added twice":    {Routes: []app.Route{route, route}},
		"cannot be served":     {Routes: []app.Route{{Path: "no-slash", Handler: route.Handler}}},
		`"a__b" needs a name`:  {Tools: []app.Tool{app.NewTool("a__b", "", run)}},
		`"a" is added twice`:   {Tools: []app.Tool{app.NewTool("a", "", run), app.NewTool("a", "", run)}},
		"no usable input type": {Tools: []app.Tool{app.NewTool("a", "", func(context.Context, int) (int, error) { return 0, nil })}},
		"leaves room for 300":  {Instructions: strings.Repeat("x", 301)},
	} {
		_, err := app.Start(t.Context(), app.Config{Sink: &fake.Sink{}, Extensions: adding(additions)})
		check.Mentions(t, err, want)
	}
}

func TestAnAddedToolGetsOnlyArgumentsThatFit(t *testing.T) {
	type input struct {
		N int `json:"n"`
	}
	half := app.NewTool("half", "Halves.", func(_ context.Context, in input) (map[string]int, error) {
		if in.N%2 != 0 {
			return nil, errors.New("it is odd")
		}
		return map[string]int{"<half>": 100 / (200 / in.N)}, nil
	})
	_, h := startHosted(t, app.Config{Extensions: adding(app.Additions{Tools: []app.Tool{half}})})
	check.Mentions(t, <-h.begin("tools/list", nil).result, `"name":"half"`, `"required":["n"]`)
	check.Same(t, h.tool("half", input{8}).text(), `{"<half>":4}`)
	check.Mentions(t, <-h.tool("half", input{3}).result, `"isError":true`, "it is odd")
	check.Mentions(t, h.tool("half", map[string]string{"n": "8"}).text(), "bad arguments")
	check.Mentions(t, h.tool("half", input{0}).text(), "panicked")
}

func TestTheLongestInstructionsFitTheHost(t *testing.T) {
	line := strings.Repeat("x", 300)
	for _, inbox := range []bool{false, true} {
		_, h := startHosted(t, app.Config{Inbox: inbox, Extensions: adding(app.Additions{Instructions: line})})
		var greeting struct{ Instructions string }
		check.OK(t, json.Unmarshal([]byte(h.greeting), &greeting))
		check.Mentions(t, greeting.Instructions[len(greeting.Instructions)-400:], line)
		check.Same(t, len(utf16.Encode([]rune(greeting.Instructions))) <= 2048, true)
	}
}

func TestAnObserverMayCallTheServer(t *testing.T) {
	echo := func(server *app.Server) app.Additions {
		return app.Additions{Observer: func(event domain.PromptEvent) {
			if event.Prompt != nil {
				_ = server.Reply(event.PromptID, domain.Reply{Text: event.Prompt.Text, Final: true})
			}
		}}
	}
	r := start(t, app.Config{Extensions: []app.Extension{echo}})
	check.Mentions(t, r.post("/prompt", `{"text":"ping","wait":true}`), `"reply":"ping"`)
}

func TestASinkThatOnlyPollsGetsItsFiveSeconds(t *testing.T) {
	polling := ports.SinkFunc(func(ctx context.Context, _ domain.Prompt) error {
		for ctx.Err() == nil {
			time.Sleep(time.Second)
		}
		return ctx.Err()
	})
	offline(t, app.Config{Sink: polling}, func(t *testing.T, r *rig) {
		began := time.Now()
		check.Mentions(t, r.stream("attachments").finish("t", "x").Error, "for 5 s")
		check.Same(t, time.Since(began) >= 5*time.Second && time.Since(began) <= 6*time.Second, true)
	})
}
