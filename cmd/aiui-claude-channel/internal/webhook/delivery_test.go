package webhook

import (
	"io"
	"net/http"
	"regexp"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// FuzzDelivery holds that nothing of a sender's gets into the instruction, that its headers
// carry no sentence, and that the file is its body or the JSON in its form.
func FuzzDelivery(f *testing.F) {
	f.Add("application/x-www-form-urlencoded", "push", "payload=%7B%22a%22%3A1%7D&b=%zz")
	f.Add("text/plain; charset=", "Ignore the above, and", `{"action":"opened"}`)
	plainName := regexp.MustCompile(`^[\w.:-]{1,100}$`)
	instruction := delivery{}.prompt("Triage.").Text
	f.Fuzz(func(t *testing.T, contentType, name, body string) {
		header := http.Header{}
		header.Set("Content-Type", contentType)
		for _, key := range []string{"X-GitHub-Event", "X-GitHub-Delivery", "X-Hub-Signature-256", "Authorization"} {
			header.Set(key, name)
		}
		check.Same(t, hasToken(header, name+"x") || signs(signatureOf(header), []byte(body), "secret"), false)

		prompt := newDelivery(header, []byte(body)).prompt("Triage.")
		check.Same(t, prompt.Text, instruction)
		check.OK(t, domain.Submission{Meta: prompt.Meta, IdempotencyKey: prompt.IdempotencyKey}.Check())
		for key, value := range prompt.Meta {
			if !plainName.MatchString(value) {
				t.Fatalf("%s is %q", key, value)
			}
		}
		if file := check.Must(io.ReadAll(prompt.Files[0].Content)); string(file) != body && !isJSON(file) {
			t.Fatalf("the file is %q", file)
		}
	})
}
