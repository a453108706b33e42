package app_test

import (
	"io"
	"testing"
	"testing/synctest"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestTheLogSaysWhyAThreadOrASendCameToNothing(t *testing.T) {
	careless := domain.NewFormat(domain.RawCodec, func(thread *domain.Thread) domain.Processor[io.Reader] {
		return func(domain.Frame[io.Reader]) error {
			switch thread.ID() {
			case "abandoned":
				return nil
			case "unsent":
				_, _ = io.WriteString(thread, "words")
			case "ignored":
				_ = thread.SendPrompt("words", map[string]string{"kind": "reserved"})
			}
			thread.Close()
			return nil
		}
	})
	core, lines := observer.New(zap.InfoLevel)
	offline(t, app.Config{Logger: zap.New(core), Formats: map[string]domain.Format{"careless": careless}}, func(t *testing.T, r *rig) {
		socket := r.stream("careless")
		want := map[string]string{
			"abandoned": "thread abandoned", "unsent": "thread closed by its format with unsent text or files",
			"ignored": "prompt not sent, and its format ignored the error", "empty": "thread closed with nothing to send",
		}
		for thread := range want {
			socket.send(thread, "")
		}
		socket.Close()
		synctest.Wait()
		for thread, message := range want {
			found := lines.FilterField(zap.String("thread", thread)).All()
			check.Same(t, []any{len(found), found[0].Message}, []any{1, message})
		}
		_, err := r.Send(t.Context(), client.Prompt{})
		check.Same(t, lines.FilterMessage("send refused").FilterField(zap.Error(err)).Len(), 1)
	})
}
