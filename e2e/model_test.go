//go:build linux

package e2e_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
)

// model is a mock of the Messages API. It acts on the last order in the conversation:
//
//	say WORD     ends the turn with that word
//	run SCRIPT   runs ./SCRIPT with Bash, and then ends the turn with "ran"
//	read PATH    reads that file, and ends the turn with what it got
//	hang         never answers
type model struct {
	mu sync.Mutex
	// heard has the text of all the messages of the latest turn's request, and requests counts every request.
	heard    string
	requests int
}

var order = regexp.MustCompile(`(?m)^(say|run|read|hang)\b ?([\w/.-]*)`)

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Tools    []any
		Messages []struct{ Content any }
	}
	if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	var heard strings.Builder
	for _, message := range request.Messages {
		heard.WriteString(textOf(message.Content))
	}
	m.mu.Lock()
	m.requests++
	isTurn := len(request.Tools) > 0 // the client also asks for titles and the like
	if isTurn {
		m.heard = heard.String()
	}
	m.mu.Unlock()

	orders := order.FindAllStringSubmatchIndex(heard.String(), -1)
	if !isTurn || len(orders) == 0 {
		say(w, "nothing")
		return
	}
	last := heard.String()[orders[len(orders)-1][0]:]
	_, result, hasResult := strings.Cut(last, "[tool_result]")
	switch given := order.FindStringSubmatch(last); {
	case given[1] == "hang":
		<-r.Context().Done()
	case given[1] == "say":
		say(w, given[2])
	case hasResult && given[1] == "read":
		say(w, result)
	case hasResult:
		say(w, "ran")
	case given[1] == "read":
		use(w, "Read", `{"file_path":"`+given[2]+`"}`)
	default:
		use(w, "Bash", `{"command":"./`+given[2]+`"}`)
	}
}

func use(w http.ResponseWriter, tool, input string) {
	stream(w, "tool_use", fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, rand.Text(), tool),
		fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, input))
}

// textOf returns a message's text, with any other block as its type in brackets, and its content.
func textOf(content any) (text string) {
	blocks, isList := content.([]any)
	if !isList {
		return fmt.Sprintln(content)
	}
	for _, block := range blocks {
		if fields := block.(map[string]any); fields["type"] == "text" {
			text += fmt.Sprintln(fields["text"])
		} else {
			text += fmt.Sprintf("[%s] %s", fields["type"], textOf(fields["content"]))
		}
	}
	return text
}

func say(w http.ResponseWriter, word string) {
	stream(w, "end_turn", `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%q}`, word))
}

func stream(w http.ResponseWriter, stopReason, block, delta string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range [][2]string{
		{"message_start", `,"message":{"id":"msg_` + rand.Text() + `","type":"message","role":"assistant","model":"mock","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`},
		{"content_block_start", `,"index":0,"content_block":` + block},
		{"content_block_delta", `,"index":0,"delta":` + delta},
		{"content_block_stop", `,"index":0`},
		{"message_delta", `,"delta":{"stop_reason":"` + stopReason + `"},"usage":{"output_tokens":1}`},
		{"message_stop", ""},
	} {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
	}
}

func (m *model) state() (heard string, requests int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.heard, m.requests
}
