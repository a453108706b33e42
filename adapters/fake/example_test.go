package fake_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// A whole conversation, with no socket, subprocess or disk.
func Example() {
	ctx, sink := context.Background(), &fake.Sink{}
	server, err := app.Start(ctx, app.Config{Sink: sink, Attachments: &fake.Store{}, Port: app.NoPort})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	sink.OnPrompt(func(prompt domain.Prompt) {
		_ = server.Reply(prompt.ID, domain.Reply{Text: "You asked: " + prompt.Content, Final: true})
	})

	peer := fake.Dial(server, "/ws")
	_, _ = peer.Frame(ctx, domain.Envelope{Kind: "hello", Format: "text-concat", Replies: true}, nil)
	_, _ = peer.Frame(ctx, domain.Envelope{Kind: "data", ThreadID: "t", Fin: true}, []byte(`{"text":"2+3?"}`))

	var update domain.Update
	for !update.Final && err == nil {
		var push []byte
		push, err = peer.Receive(ctx)
		if err == nil {
			err = domain.DecodeJSON(push, &update)
		}
	}
	fmt.Println(update.Status, update.Text)
	// Output: answered You asked: 2+3?
}
