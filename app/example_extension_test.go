package app_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// A route of the program's own, behind the server's guard.
func ExampleRoute() {
	builds := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "build ", r.PathValue("id"), " is green") })
	ctx := context.Background()
	server, err := app.Start(ctx, app.Config{Sink: &fake.Sink{}, Extensions: []app.Extension{func(*app.Server) app.Additions {
		return app.Additions{Routes: []app.Route{{Path: "/builds/{id}", Handler: builds}}}
	}}})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	for _, origin := range []string{"http://localhost:5173", "https://example.com"} {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL()+"/builds/12", nil)
		request.Header.Set("Origin", origin)
		if response, err := http.DefaultClient.Do(request); err == nil {
			fmt.Println(origin, response.Status)
			_ = response.Body.Close()
		}
	}
	// Output:
	// http://localhost:5173 200 OK
	// https://example.com 403 Forbidden
}

// A tool for the model, and a line that says when to use it. A real program gives os.Stdin and os.Stdout as its Stdio.
func ExampleNewTool() {
	type query struct {
		Build int `json:"build" jsonschema:"the build's number"`
	}
	status := app.NewTool("build_status", "Tells whether a build passed.", func(_ context.Context, in query) (string, error) {
		fmt.Println("the model asks about build", in.Build)
		return "green", nil
	})
	host := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"build_status","arguments":{"build":12}}}
`)
	stdin, hostStays := io.Pipe()
	defer hostStays.Close()
	results, stdout := io.Pipe()
	defer results.Close()
	server, err := app.Start(context.Background(), app.Config{
		Port:  app.NoPort,
		Stdio: &app.Stdio{In: io.MultiReader(host, stdin), Out: stdout},
		Extensions: []app.Extension{func(*app.Server) app.Additions {
			return app.Additions{Tools: []app.Tool{status}, Instructions: "Check build_status before you deploy."}
		}},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer server.Close()

	lines := bufio.NewScanner(results)
	for lines.Scan() && !strings.Contains(lines.Text(), `"id":2`) {
		continue
	}
	fmt.Println(lines.Text())
	// Output:
	// the model asks about build 12
	// {"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"green"}]}}
}

// A prompt from the program itself, and its answer.
func ExampleServer_Send() {
	ctx, host := context.Background(), &fake.Sink{}
	server, err := app.Start(ctx, app.Config{Sink: host, Port: app.NoPort})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	go func() { // the model
		prompt, _ := host.Next(ctx)
		_ = server.Reply(prompt.ID, domain.Reply{Text: "Reading the log."})
		_ = server.Reply(prompt.ID, domain.Reply{Text: "A flaky test.", Final: true})
	}()

	id, err := server.Send(ctx, client.Prompt{Text: "Why did build 12 fail?", ExpectsReply: true})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(server.Wait(ctx, id, func(update domain.Update) {
		if update.Kind == domain.UpdateReply {
			fmt.Println("note:", update.Text)
		}
	}))
	// Output:
	// note: Reading the log.
	// A flaky test. <nil>
}

// An fx application supplies a port, and an observer of prompt events that has a dependency of its own.
func ExampleAsExtension() {
	newAudit := func(out *log.Logger) app.Extension {
		return func(*app.Server) app.Additions {
			return app.Additions{Observer: func(event domain.PromptEvent) {
				if event.Prompt != nil {
					out.Printf("%s: %q", event.Status, event.Prompt.Text)
				}
			}}
		}
	}
	var server *app.Server
	application := fx.New(fx.NopLogger, app.Module, fx.Populate(&server),
		fx.Supply(app.Config{Port: app.NoPort}, log.New(os.Stdout, "audit: ", 0)),
		fx.Provide(func() ports.PromptSink { return &fake.Sink{} }, app.AsExtension(newAudit)))
	ctx := context.Background()
	if err := application.Start(ctx); err != nil {
		log.Fatal(err)
	}
	_, err := server.Send(ctx, client.Prompt{Text: "Deploy."})
	fmt.Println(err, application.Stop(ctx))
	// Output:
	// audit: written: "Deploy."
	// <nil> <nil>
}
