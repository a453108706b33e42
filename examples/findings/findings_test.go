package findings_test

import (
	"errors"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"

	"example.com/findings"
)

func TestFindingsBecomeOnePromptThatSurvivesABusyHost(t *testing.T) {
	sink := &fake.Sink{}
	server, err := app.Start(t.Context(), app.Config{
		Sink:        sink,
		Attachments: &fake.Store{},
		Port:        app.NoPort,
		Formats:     map[string]domain.Format{"findings": findings.Format()},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	peer := fake.Dial(server, "/ws")
	send := func(envelope domain.Envelope, payload string) domain.Ack {
		ack, err := peer.Frame(t.Context(), envelope, []byte(payload))
		if err != nil {
			t.Fatal(err)
		}
		return ack
	}
	data, fin := domain.Envelope{Kind: "data", ThreadID: "lint"}, domain.Envelope{Kind: "data", ThreadID: "lint", Fin: true}

	send(domain.Envelope{Kind: "hello", Format: "findings"}, "")
	send(data, `{"file":"cart.go","line":7,"message":"unused variable"}`)
	if ack := send(data, `{"line":1}`); ack.Error != "a finding needs a file" {
		t.Errorf("a finding with no file got %s", ack.Encode())
	}
	sink.Fail(errors.New("busy"))
	if ack := send(fin, ""); !ack.Retry {
		t.Errorf("with a busy host, fin got %s", ack.Encode())
	}
	sink.Fail(nil)
	send(fin, "")

	prompts := sink.Prompts()
	if len(prompts) != 1 || prompts[0].Content != "cart.go:7: unused variable\nFix these findings." || prompts[0].Meta["findings"] != "1" {
		t.Errorf("the host got %+v", prompts)
	}
}
