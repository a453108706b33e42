package app_test

import (
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const verdictSchema = `{"type":"object","properties":{"verdict":{"enum":["accept","refuse"]}},"required":["verdict"]}`

func TestAnAnswerMustFitItsSchemaAlsoAfterARestart(t *testing.T) {
	config := app.Config{History: &fake.History{}}
	r := start(t, config)
	id := check.Must(client.New(r.URL()).Send(t.Context(), client.Prompt{Text: "Review it.", Schema: []byte("\n" + verdictSchema)}))
	prompt := r.prompt()
	check.Mentions(t, prompt.Content, "Review it.\n\n", verdictSchema)
	check.Same(t, prompt.Meta["reply"], "expected")
	check.OK(t, r.Reply(id, domain.Reply{Text: "Reading it."}))
	check.OK(t, r.Close())

	r = start(t, config)
	for text, where := range map[string]string{`{"verdict":"fine"}`: "/properties/verdict", `Fine: {"verdict":"accept"}`: "not JSON", `{"verdict":"accept"} {}`: "not JSON"} {
		check.Mentions(t, r.Reply(id, domain.Reply{Text: text, Final: true}), "schema", where)
	}
	check.OK(t, r.Reply(id, domain.Reply{Text: "```json\r\n{\"verdict\": \"refuse\"}\r\n```\n", Final: true}))
	check.Same(t, check.Must(r.Wait(t.Context(), id, nil)), `{"verdict": "refuse"}`)
}

func TestATurnsLastMessageCountsOnlyIfItFits(t *testing.T) {
	r, h := startHosted(t, app.Config{})
	for _, c := range []struct{ schema, message, want string }{
		{`{"type":"array","items":{"type":"integer"}}`, "```\n[1]\n```", `"text":"[1]"`},
		{`{"oneOf":[{"type":"null"},{"type":"boolean"}]}`, "null", `"text":"null"`},
		{`true`, `"any"`, `"status":"answered"`},
		{verdictSchema, "It looks fine.", "does not fit the prompt's schema"},
	} {
		r.post("/prompt", `{"text":"x","schema":`+c.schema+`}`)
		id := h.submit()
		h.hook("Stop", "last_assistant_message", c.message)
		check.Mentions(t, r.get("/prompts/"+id), c.want)
	}
}

func TestASchemaThatCannotBeCheckedInFullSendsNothing(t *testing.T) {
	r := start(t, app.Config{})
	for schema, want := range map[string]string{
		`{"type":"nonsense"}`: `invalid \"type\"`, `"object"`: "other than a schema", `{"$ref":"https://example.com/s"}`: "only references within",
		`{"properties":{"a":{"pattern":"(?=x)"}}}`: "#/properties/a that cannot be checked", `{"items":{"format":"email"}}`: "cannot be checked",
	} {
		check.Mentions(t, r.post("/prompt", `{"text":"x","schema":`+schema+`}`), "Bad Request", want)
	}
	check.Mentions(t, r.stream("text-concat").frame(domain.Envelope{ThreadID: "t", Fin: true, Schema: []byte("{}")}, `{"text":"x"}`).Error, "replies")
	check.Same(t, r.holdings(), holdings{})
}
