package app_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"strings"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// A server with a sink and a format of its own.
func ExampleStart() {
	shout := domain.NewFormat(domain.RawCodec, func(thread *domain.Thread) domain.Processor[io.Reader] {
		return func(frame domain.Frame[io.Reader]) error {
			text, err := io.ReadAll(frame.Payload)
			if err != nil {
				return err
			}
			defer thread.Close()
			return thread.SendPrompt(strings.ToUpper(string(text)), nil)
		}
	})
	ctx := context.Background()
	server, err := app.Start(ctx, app.Config{
		Formats: map[string]domain.Format{"shout": shout},
		Sink: ports.SinkFunc(func(_ context.Context, prompt domain.Prompt) error {
			fmt.Println(prompt.Content)
			return nil
		}),
	})
	if err != nil {
		log.Fatal(err)
	}
	stream, err := client.New(server.URL()).Connect(ctx, client.StreamOptions{Format: "shout"})
	if err != nil {
		log.Fatal(err)
	}
	_, err = stream.OpenThread("").Finish(ctx, []byte("run the tests"))
	fmt.Println(err, server.Close())
	// Output:
	// RUN THE TESTS
	// <nil> <nil>
}

// The module takes its Config from the application, which may build it from its own parts.
func Example_module() {
	var server *app.Server
	registry := &fake.Registry{}
	application := fx.New(fx.NopLogger, app.Module, fx.Populate(&server),
		fx.Supply(app.Config{Sink: &fake.Sink{}, Registry: registry, Tag: "shop"}))
	ctx := context.Background()
	if err := application.Start(ctx); err != nil {
		log.Fatal(err)
	}
	entries, _ := registry.List()
	fmt.Println(entries[0].Tag, entries[0] == server.Info())
	fmt.Println(application.Stop(ctx))
	fmt.Println(registry.List())
	// Output:
	// shop true
	// <nil>
	// [] <nil>
}
