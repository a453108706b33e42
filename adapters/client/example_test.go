package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// scriptedServer stands in for a Claude Code session that answers every prompt.
func scriptedServer() *app.Server {
	sink := &fake.Sink{}
	server, err := app.Start(context.Background(), app.Config{Sink: sink, Attachments: &fake.Store{}})
	if err != nil {
		log.Fatal(err)
	}
	sink.OnPrompt(func(prompt domain.Prompt) {
		_ = server.Reply(prompt.ID, domain.Reply{Text: "I have read " + prompt.Meta["file_name"], Final: true})
	})
	return server
}

func ExampleClient_Ask() {
	server := scriptedServer()
	defer server.Close()

	answer, err := client.New(server.URL()).Ask(context.Background(), client.Prompt{
		Text:  "Why did this fail?",
		Files: []client.File{{Name: "build.log", Content: strings.NewReader("FAIL")}},
	}, nil)
	fmt.Println(answer, err)
	// Output: I have read build.log <nil>
}

func ExampleClient_OfferTools() {
	server := scriptedServer()
	defer server.Close()

	ctx := context.Background()
	tools, err := client.New(server.URL()).OfferTools(ctx, "build", client.Tool{
		Name:        "status",
		Description: "Report the state of the build.",
		Run:         func(context.Context, json.RawMessage) (any, error) { return map[string]bool{"green": true}, nil },
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer tools.Close()

	result, err := server.CallPageTool(ctx, domain.ToolCall{Name: "status"})
	fmt.Println(server.ListedTools()[0].Name, result[0].Text, err)
	// Output: build__status {"green":true} <nil>
}
