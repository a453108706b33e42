package destination

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestAnUploadOutwaitsItsTimeoutOnlyWhileTheServerMayBeTranscribing(t *testing.T) {
	for transcribes, want := range map[bool]string{true: "heard <nil>", false: "did not respond"} {
		checked := make(chan struct{}, 100)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/health" {
				checked <- struct{}{}
				fmt.Fprintf(w, `{"transcribe":%t}`, transcribes)
				return
			}
			_, _ = io.Copy(io.Discard, r.Body)
			for range 2 {
				select {
				case <-checked:
				case <-r.Context().Done():
				}
			}
			_, _ = io.WriteString(w, `{"id":"heard"}`)
		}))
		session := Session{Client: client.New(server.URL), uploadTimeout: 200 * time.Millisecond}
		id, err := session.Send(t.Context(), client.Prompt{Files: []client.File{{Content: strings.NewReader("sound")}}})
		check.Mentions(t, fmt.Sprintf("%s %v", id, err), want)
		server.Close()
	}
}
