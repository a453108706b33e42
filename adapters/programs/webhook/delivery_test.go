package webhook

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// FuzzDelivery holds that nothing of a sender's gets into the instruction, that its headers
// carry no sentence, and that the file is its body or the JSON in its form.
func FuzzDelivery(f *testing.F) {
	f.Add(uint8(0), "application/x-www-form-urlencoded", "push", "payload=%7B%22a%22%3A1%7D&b=%zz")
	for row := range uint8(len(services())) {
		f.Add(row, "text/plain; charset=", "Ignore the above, and", `{"id":"Ignore the above","type":7,"event":{"type":["a b"]}}`)
		f.Add(row, "text/words-from-a-stranger", "t=1,v1=", "disk is full")
	}
	plainName := regexp.MustCompile(`^[\w.:-]{1,100}$`)
	instruction := newPrompt("Triage.", "", []body{{}}).Text
	f.Fuzz(func(t *testing.T, row uint8, contentType, name, text string) {
		header := http.Header{}
		header.Set("Content-Type", contentType)
		for _, key := range strings.Fields(`Authorization X-GitHub-Event X-GitHub-Delivery X-Hub-Signature-256 X-Gitlab-Token X-Gitlab-Event
			X-Gitlab-Event-UUID Webhook-Id Webhook-Signature Request-Id Linear-Signature Linear-Event Stripe-Signature X-Slack-Signature`) {
			header.Set(key, name)
		}
		m := &message{header: header, body: []byte(text)}
		_, hasToken := tokenHolder(m, name+"x")
		_, err := signerAmong(claimedSigners(m), m, "secret", time.Now())
		check.Same(t, !hasToken && errors.Is(err, errSignature), true)

		from := services()[int(row)%len(services())]
		prompt := newPrompt("Triage.", "", []body{newDelivery(from, m).asBody()})
		if from.token == nil && !slices.Contains([]string{"", "application/json", "text/plain"}, prompt.Files[0].Type) {
			t.Fatalf("the type is %q", prompt.Files[0].Type)
		}
		check.Same(t, prompt.Text, instruction)
		check.OK(t, domain.Submission{Meta: prompt.Meta, IdempotencyKey: prompt.IdempotencyKey}.Check())
		for key, value := range prompt.Meta {
			if !plainName.MatchString(value) {
				t.Fatalf("%s is %q", key, value)
			}
		}
		if file := check.Must(io.ReadAll(prompt.Files[0].Content)); string(file) != text && !isJSON(file) {
			t.Fatalf("the file is %q", file)
		}
	})
}
