// Package hook passes a Claude Code hook event on to the live servers.
package hook

import (
	"context"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/discover"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	// A suspended server of another project must not slow every prompt in this one.
	elsewhereTimeout = 50 * time.Millisecond
	// maxMessageBytes is the longest reply that a server keeps.
	maxMessageBytes = 4 << 20
)

// Report tells every live server of an event, since only a server knows which
// prompts are its own. Failures are dropped: a hook has nobody to tell.
func Report(ctx context.Context, registry ports.Registry, input []byte) {
	event, dir, ok := parse(input)
	if !ok {
		return
	}
	entries, _ := registry.List()
	var reports sync.WaitGroup
	for _, entry := range entries {
		reports.Go(func() {
			probing := ctx
			if !discover.Contains(entry.CWD, dir) && !discover.Contains(entry.CWD, os.Getenv("CLAUDE_PROJECT_DIR")) {
				var cancel context.CancelFunc
				probing, cancel = context.WithTimeout(ctx, elsewhereTimeout)
				defer cancel()
			}
			if confirmed, _ := discover.Probe(probing, entry); confirmed {
				_ = client.New(discover.URL(entry)).Hook(ctx, event)
			}
		})
	}
	reports.Wait()
}

func parse(input []byte) (event domain.HookEvent, dir string, ok bool) {
	var hook struct {
		Name      string `json:"hook_event_name"`
		SessionID string `json:"session_id"`
		CWD       string `json:"cwd"`
		Prompt    string `json:"prompt"`
		Message   string `json:"last_assistant_message"`
	}
	if domain.DecodeJSON(input, &hook) != nil {
		return event, "", false
	}
	event.SessionID = hook.SessionID
	switch hook.Name {
	case "UserPromptSubmit":
		event.PromptID = promptID(hook.Prompt)
	case "Stop":
		if event.Stopped = true; len(hook.Message) <= maxMessageBytes {
			event.Message = hook.Message
		}
	default:
		return event, "", false
	}
	return event, hook.CWD, true
}

var tagPatterns = sync.OnceValues(func() (opening, attribute *regexp.Regexp) {
	const pair = `\s+(\w+)="([^"]*)"`
	return regexp.MustCompile(`^<channel(?:` + pair + `)*\s*>`), regexp.MustCompile(pair)
})

// promptID returns the id in a prompt that is wholly one of our channel tags,
// or "". Only the opening tag counts, since a sender writes what follows it.
func promptID(prompt string) string {
	prompt = strings.TrimSpace(prompt)
	if !strings.HasPrefix(prompt, "<channel") || !strings.HasSuffix(prompt, "</channel>") {
		return ""
	}
	opening, attribute := tagPatterns()
	attributes := map[string]string{}
	for _, match := range attribute.FindAllStringSubmatch(opening.FindString(prompt), -1) {
		if _, repeated := attributes[match[1]]; !repeated {
			attributes[match[1]] = match[2]
		}
	}
	// Under the plugin, the host puts the plugin's name before the server's.
	if source := attributes["source"]; source != "aiui" && !strings.HasSuffix(source, ":aiui") {
		return ""
	}
	return attributes["prompt_id"]
}
