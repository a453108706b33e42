package pagetools_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/pagetools"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

type directory struct {
	*pagetools.Directory
	pages map[string]*mailbox
}

func newDirectory() directory {
	return directory{pagetools.NewDirectory(53), map[string]*mailbox{}}
}

func (d directory) say(page, message string) error {
	if d.pages[page] == nil {
		d.pages[page] = &mailbox{}
		d.Join(page, "", d.pages[page].send)
	}
	return d.Prepare(page, []byte(message))(noon)
}

func (d directory) register(page, ns string, names ...string) error {
	tools := make([]domain.PageTool, len(names))
	for i, name := range names {
		tools[i].Name = name
	}
	message, _ := json.Marshal(map[string]any{"type": "register", "ns": ns, "tools": tools})
	return d.say(page, string(message))
}

func (d directory) names(at time.Time) (names []string) {
	for _, tool := range d.Listed(at) {
		names = append(names, tool.Name)
	}
	return names
}

// outcome is how a call ended. It is zero while the call waits for its page.
type outcome struct {
	ended   bool
	content []domain.Content
	err     error
}

// call returns where the call's outcome will be put.
func (d directory) call(id string, call domain.ToolCall) *outcome {
	route, _, err := d.Route(call, noon)
	if err == nil {
		err = route.Check(call.Args)
	}
	if err != nil {
		return &outcome{ended: true, err: err}
	}
	result := &outcome{}
	d.Call(route, id, call.Args, func(content []domain.Content, err error) {
		*result = outcome{ended: true, content: content, err: err}
	})
	return result
}

func TestToolsTranscript(t *testing.T) {
	d := newDirectory()
	_ = d.say("a", `{"type":"register","ns":"shop","hash":"h","url":"u","tools":[{"name":"add","description":"Add"}]}`)
	_ = d.register("b", "other", "x")
	result := d.call("1", domain.ToolCall{Name: "add", Args: []byte(`{"n":1.50}`)})
	check.Same(t, d.pages["a"].take(), `{"v":1,"type":"registered","ns":"shop","hash":"h"}
{"v":1,"type":"call","callId":"1","ns":"shop","name":"add","args":{"n":1.50}}`)
	_ = d.say("b", `{"type":"result","callId":"1","ok":true,"value":"not its call"}`)
	_ = d.say("a", `{"type":"result","callId":"1","ok":true,"value":9007199254740993}`)
	_ = d.say("a", `{"type":"result","callId":"1","ok":true,"value":"repeated"}`)
	check.Same(t, *result, outcome{ended: true, content: []domain.Content{{Type: "text", Text: "9007199254740993"}}})

	_ = d.register("b", "other")
	listing, _ := json.Marshal(d.Registrations())
	check.Same(t, string(listing), `[{"clientId":"a","ns":"shop","url":"u","hash":"h","tools":[{"name":"add","description":"Add"}],"registeredAt":"2026-01-02T12:00:00.000Z"}]`)
	check.Same(t, d.Summary(), domain.PageToolsSummary{Clients: 1, Namespaces: 1, Tools: 1})
}

func TestHandedOverCallOutlivesItsPage(t *testing.T) {
	d := newDirectory()
	_ = d.register("old", "app", "reload")
	call := domain.ToolCall{Name: "reload"}
	route, _, _ := d.Route(call, noon)
	handed, cancelled, kept := d.call("1", call), d.call("2", call), d.call("3", call)
	_ = d.say("old", `{"type":"handover","callId":"1"}`)
	_ = d.say("old", `{"type":"handover","callId":"2"}`)
	_ = d.say("other", `{"type":"handover","callId":"3"}`)
	d.Leave("old", noon)
	d.Cancel(route, "2")
	check.Same(t, []bool{handed.ended, kept.ended}, []bool{false, true})

	_ = d.say("new", `{"type":"result","callId":"1","ok":true,"value":"back"}`)
	_ = d.say("new", `{"type":"result","callId":"1","ok":true,"value":"repeated"}`)
	_ = d.say("new", `{"type":"result","callId":"2","ok":true,"value":"late"}`)
	check.Same(t, *handed, outcome{ended: true, content: []domain.Content{{Type: "text", Text: `"back"`}}})
	check.Same(t, *cancelled, outcome{})
}

func TestResultsOfEveryShape(t *testing.T) {
	answer := func(fields string) outcome {
		d := newDirectory()
		_ = d.register("a", "app", "go")
		result := d.call("1", domain.ToolCall{Name: "go"})
		_ = d.say("a", `{"type":"result","callId":"1",`+fields+`}`)
		return *result
	}
	for fields, text := range map[string]string{
		`"ok":true`: "null",
		`"ok":true,"content":[{"type":"text","text":"\ud83d"}]`: "\ufffd",
	} {
		check.Same(t, answer(fields), outcome{ended: true, content: []domain.Content{{Type: "text", Text: text}}})
	}
	for fields, cause := range map[string]string{
		`"ok":false,"error":"locked"`:                       "failed: locked",
		`"ok":false,"error":{"code":7}`:                     `{"code":7}`,
		`"ok":true,"content":[{"text":"x"}]`:                `needs a "type"`,
		`"ok":true,"content":[{"type":"image","data":"*"}]`: "base64",
		`"value":1`:                      `needs "ok"`,
		"\"ok\":true,\"value\":\"\xff\"": "UTF-8",
	} {
		check.Mentions(t, answer(fields).err, cause)
	}
}

func TestBlockThatCannotBePassedOnDoesNotCostTheResult(t *testing.T) {
	const link = `{"type":"resource_link","uri":"shop://orders/7"}`
	d := newDirectory()
	_ = d.register("a", "app", "go")
	result := d.call("1", domain.ToolCall{Name: "go"})
	check.OK(t, d.say("a", `{"type":"result","callId":"1","ok":true,"content":[{"type":"text","text":"placed"},`+link+
		`,{"type":"audio","data":"AA=="},{"type":"resource","resource":{"blob":"AA=="}},3]}`))
	check.Same(t, result.content, []domain.Content{
		{Type: "text", Text: "placed"},
		{Type: "text", Text: link},
		{Type: "text", Text: `[A block of type "audio" was left out: only text and images are passed on]`},
		{Type: "text", Text: `[A block of type "resource" was left out: only text and images are passed on]`},
		{Type: "text", Text: `[A block was left out: a "content" block needs a "type"]`},
	})
}

func TestLargeRegistrationIsReadBeforeTheDirectoryIsNeeded(t *testing.T) {
	d, tools := newDirectory(), make([]string, 100)
	for i := range tools {
		tools[i] = fmt.Sprintf(`{"name":"t%d","inputSchema":{"prefixItems":[%s{}]}}`, i, strings.Repeat(`{"type":"string"},`, 500))
	}
	apply := d.Prepare("a", []byte(`{"type":"register","ns":"app","tools":[`+strings.Join(tools, ",")+`]}`))
	d.Join("a", "", func([]byte) {})
	check.AllocatesUnder(t, 16<<10, func() { check.OK(t, apply(noon)) })
	check.Same(t, len(d.Listed(noon)), 100)
}

func TestOversizedResultFailsItsCallOrAll(t *testing.T) {
	type ended struct{ first, second bool }
	for head, want := range map[string]ended{
		`{"type":"result","callId":"1","value":"xx`:                                 {first: true},
		`{"type":"result","value":"` + strings.Repeat("x", 4096) + `","callId":"1"`: {first: true, second: true},
		`{"type":"register","tools":[`:                                              {},
	} {
		d := newDirectory()
		_ = d.register("a", "app", "go")
		first, second := d.call("1", domain.ToolCall{Name: "go"}), d.call("2", domain.ToolCall{Name: "go"})
		d.Refuse("a", []byte(head), domain.ErrLimit)
		check.Same(t, ended{first.ended, second.ended}, want)
	}
}

func TestFocusDecidesACallThatSeveralPagesMatch(t *testing.T) {
	d := newDirectory()
	_, _ = d.register("a", "app", "go"), d.register("b", "app", "go")
	check.Mentions(t, d.call("1", domain.ToolCall{Name: "go"}).err, "clientId a", "clientId b")
	check.Mentions(t, d.call("2", domain.ToolCall{Name: "stop"}).err, `"go"`)
	_, _ = d.say("b", `{"type":"focus"}`), d.say("a", `{"type":"focus"}`)
	d.call("focused", domain.ToolCall{Name: "go"})
	chosen := d.call("chosen", domain.ToolCall{Name: "go", ClientID: "b"})
	check.Mentions(t, d.pages["a"].take(), "focused")
	check.Mentions(t, d.pages["b"].take(), "chosen")
	d.Leave("b", noon)
	check.Mentions(t, chosen.err, "disconnected")
}

func TestFocusIsOrderedByItsTime(t *testing.T) {
	d := newDirectory()
	_, _ = d.register("a", "app", "go"), d.register("b", "app", "go")
	_, _ = d.say("a", `{"type":"focus","at":1800000000001}`), d.say("b", `{"type":"focus","at":1800000000000}`)
	d.call("later", domain.ToolCall{Name: "go"})
	check.Mentions(t, d.pages["a"].take(), "later")
	_ = d.say("b", `{"type":"focus","at":"now"}`)
	d.call("untimed", domain.ToolCall{Name: "go"})
	check.Mentions(t, d.pages["b"].take(), "untimed")
}

func TestToolsOfAPageThatLeftAreExpectedBack(t *testing.T) {
	d := newDirectory()
	_ = d.register("a", "app", "go")
	d.Leave("a", noon)
	_, retryUntil, _ := d.Route(domain.ToolCall{Name: "go"}, noon)
	check.Same(t, retryUntil.Sub(noon), 3*time.Second)
	check.Same(t, d.names(retryUntil.Add(-1)), []string{"app__go"})
	check.Same(t, len(d.Registrations()), 0)
	_ = d.register("reloaded", "app", "go")
	d.call("1", domain.ToolCall{Name: "go", ClientID: "a"})
	check.Mentions(t, d.pages["reloaded"].take(), `"type":"call"`)
	d.Leave("reloaded", noon)
	check.Same(t, d.names(retryUntil), nil)
}

func TestCallsKeepToTheTabThatSentThePrompt(t *testing.T) {
	d := newDirectory()
	open := func(page, tabID string) {
		_ = d.say(page, `{"type":"register","ns":"app","tabId":"`+tabID+`","tools":[{"name":"go"}]}`)
	}
	call := domain.ToolCall{NS: "app", Name: "go", Tab: domain.NewTab("", "one")}
	open("sender", "one")
	open("other", "two")
	d.pages["impostor"] = &mailbox{}
	d.Join("impostor", "http://localhost:1", d.pages["impostor"].send)
	open("impostor", "one")
	_, _, _ = d.register("other", "more", "extra"), d.say("other", `{"type":"focus"}`), d.say("impostor", `{"type":"focus"}`)
	d.call("first", call)
	check.Mentions(t, d.pages["sender"].take(), "first")
	d.call("foreign", domain.ToolCall{Name: "extra", Tab: call.Tab})
	check.Mentions(t, d.pages["other"].take(), "foreign")

	d.Leave("sender", noon)
	_, retryUntil, err := d.Route(call, noon.Add(time.Hour))
	check.Same(t, retryUntil.Sub(noon), 10*time.Second)
	check.Mentions(t, err, "the tab that sent this prompt", "clientId other")
	d.call("chosen", domain.ToolCall{Name: "go", ClientID: "other", Tab: call.Tab})
	check.Mentions(t, d.pages["other"].take(), "chosen")
	open("reloaded", "one")
	d.call("second", call)
	check.Mentions(t, d.pages["reloaded"].take(), "second")
}

func TestListedNamesAreValidDistinctAndStable(t *testing.T) {
	d, long := newDirectory(), strings.Repeat("x", 120)
	_ = d.register("a", "a", "b__c", "a.b", "a b", "a_b", "é", long, long+"y", strings.Repeat("x", 50))
	_, _ = d.register("a", "a__b", "c"), d.register("a", "a_", "b")
	names := d.names(noon)
	check.Same(t, len(names), 10)
	for _, name := range names {
		if !regexp.MustCompile(`^[A-Za-z0-9_-]{1,53}$`).MatchString(name) {
			t.Errorf("the host would reject %q", name)
		}
	}
	// Users put these names in their permissions.
	check.Mentions(t, names, "a__b__c ", "a__a_b ", "a__"+strings.Repeat("x", 50), "a__a_b_78d25457bd")
}

func TestLimitToolsPerPage(t *testing.T) {
	d, names := newDirectory(), make([]string, 999)
	for i := range names {
		names[i] = fmt.Sprint("t", i)
	}
	check.OK(t, d.register("a", "big", names...))
	check.OK(t, d.register("a", "small", "one"))
	check.OK(t, d.register("a", "small", "other"))
	check.Mentions(t, d.register("a", "small", "one", "two"), "1,000")
	check.Same(t, d.Summary().Tools, 1000)
	check.OK(t, d.register("b", "small", "one"))
}

func withSchema(schema string) (directory, error) {
	d := newDirectory()
	return d, d.say("a", `{"type":"register","ns":"app","tools":[{"name":"fine"},{"name":"t","inputSchema":`+schema+`}]}`)
}

func TestSchemaThatTheHostWouldRejectKeepsOnlyItsToolOffTheList(t *testing.T) {
	explosion := `"d30":true`
	for i := range 30 {
		explosion += fmt.Sprintf(`,"d%d":{"allOf":[{"$ref":"#/$defs/d%[2]d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
	}
	schemas := []string{`true`, `{"$ref":"#/$defs/a","$defs":{"a":{"type":"string"}}}`, `{"type":"string"}`, `{"type":["object","null"]}`}
	for _, rest := range []string{
		`"properties":3`, `"properties":{"a":null}`, `"properties":{"a b":{}}`, `"properties":{"a":{"type":"strng"}}`, `"anyOf":[{}]`,
		`"required":["a","a"]`, `"properties":{"a":{"items":[3]}}`, `"properties":{"a":{"minLength":-1}}`, `"maximum":1e999`,
		`"$ref":"#"`, `"not":{"$ref":"#"}`, `"$ref":"#/$defs/none"`, `"$ref":"other.json"`, `"$defs":{` + explosion + `}`,
		`"$defs":{"a":{"$anchor":"x","$ref":"#x"}}`, `"description":"` + strings.Repeat("x", 256<<10) + `"`,
	} {
		schemas = append(schemas, `{"type":"object",`+rest+`}`)
	}
	for _, schema := range schemas {
		d, err := withSchema(schema)
		check.Mentions(t, fmt.Sprint(err, schema), `"t" is not listed`)
		check.Same(t, d.names(noon), []string{"app__fine"})
		check.Same(t, *d.call("1", domain.ToolCall{Name: "t"}), outcome{})
	}
}

func TestArgumentsAreValidated(t *testing.T) {
	const schema = `{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","required":["n"],"x-mcp-header":1,"Not":{"$ref":"#"},"properties":{` +
		`"n":{"$ref":"#/definitions/n"},"child":{"$ref":"#"},"email":{"type":"string","pattern":"^(?!\\.)","maxLength":9007199254740991}},"definitions":{"n":{"type":"integer"}}}`
	d, err := withSchema(schema)
	check.OK(t, err)
	check.Same(t, string(d.Listed(noon)[1].InputSchema), schema)
	check.Same(t, *d.call("1", domain.ToolCall{Name: "t", Args: []byte(`{"n":1,"email":"a","child":{"n":2}}`)}), outcome{})
	for _, args := range []string{``, `{"n":"1"}`, `{"n":1,"child":{}}`, `{"n":1,"email":2}`} {
		check.Mentions(t, d.call("2", domain.ToolCall{Name: "t", Args: []byte(args)}).err, "inputSchema")
	}
}

func TestOnlyPatternsOfAReasonableSizeAreCompiled(t *testing.T) {
	d, err := withSchema(`{"type":"object","properties":{"usual":{"pattern":"^[a-z]{1,255}$"},"huge":{"pattern":"` + strings.Repeat("x{1000}", 3000) + `"}}}`)
	check.OK(t, err)
	check.Same(t, *d.call("1", domain.ToolCall{Name: "t", Args: []byte(`{"usual":"a","huge":"y"}`)}), outcome{})
	check.Mentions(t, d.call("2", domain.ToolCall{Name: "t", Args: []byte(`{"usual":"1"}`)}).err, "inputSchema")
}

func TestHalfASurrogateNeverReachesTheToolList(t *testing.T) {
	d, _ := withSchema(`{"type":"object","title":"\ud83d"}`)
	check.Same(t, string(d.Listed(noon)[1].InputSchema), "{\"title\":\"\ufffd\",\"type\":\"object\"}")
}

func FuzzPageTools(f *testing.F) {
	f.Add(`{"type":"register","ns":"é","tab":{},"tools":[{"name":"t","description":"\ud83d"}]}`, `{"type":"object","properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":{"anyOf":[{"items":{"$ref":"#"}},{"enum":[1]}]}}}`, `{"a":[{}]}`)
	f.Add(`{"type":"result","callId":"1","ok":true,"content":[{"type":"image","data":"AA=="}]}`, `{"type":"object","patternProperties":{"(?=":{}},"dependentSchemas":{"a":{"$anchor":"x"}},"if":{"$ref":"#x"}}`, `{"a":1}`)
	f.Fuzz(func(t *testing.T, message, schema, args string) {
		d, _ := withSchema(schema)
		d.call("1", domain.ToolCall{Name: "t", Args: []byte(args)})
		_ = d.say("a", message)
		d.Refuse("a", []byte(message), domain.ErrLimit)
		wantRelayable(t, d.pages["a"])
		for _, tool := range d.Listed(noon) {
			var root map[string]any
			if json.Unmarshal(tool.InputSchema, &root) != nil || root["type"] != "object" || len(tool.Name) > 53 {
				t.Fatalf("listed %s: %s", tool.Name, tool.InputSchema)
			}
		}
	})
}

type mailbox struct{ messages []string }

func (m *mailbox) send(message []byte) { m.messages = append(m.messages, string(message)) }

func (m *mailbox) take() string {
	all := strings.Join(m.messages, "\n")
	m.messages = nil
	return all
}

func wantRelayable(t *testing.T, boxes ...*mailbox) {
	t.Helper()
	for _, box := range boxes {
		for _, message := range box.messages {
			if !utf8.ValidString(message) || !json.Valid([]byte(message)) {
				t.Fatalf("a page was sent %q", message)
			}
		}
	}
}
