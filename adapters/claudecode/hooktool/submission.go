package hooktool

import (
	"regexp"
	"strings"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const tagEnd = "</channel>"

var tagPatterns = sync.OnceValues(func() (opening, attribute *regexp.Regexp) {
	const pair = `\s+(\w+)="([^"]*)"`
	return regexp.MustCompile(`^<channel(?:` + pair + `)*\s*>`), regexp.MustCompile(pair)
})

// readSubmission tells our prompts, and the host's notifications, from what the user typed.
func readSubmission(event *turns.Event, text string) {
	if strings.HasPrefix(text, "<task-notification>") {
		// Only a notification with a status ends the work. A monitor's event has none, whatever its own text holds.
		head, _, _ := strings.Cut(text, "<event>")
		if task := element(head, "task-id"); task != "" {
			event.Kind, event.Task, event.ToolUse, event.TaskGoesOn = turns.Notified, task, element(head, "tool-use-id"), !strings.Contains(head, "<status>")
			return
		}
	}
	// A tag's end is escaped in a sender's text, so the first one is the tag's own.
	start, end := strings.Index(text, "<channel "), strings.Index(text, tagEnd)
	if start < 0 || end < 0 {
		return
	}
	if id := openingTagID(text[start:]); id != "" {
		event.Kind, event.Prompt.ID, event.WithWords = turns.Prompted, id, start > 0 || end+len(tagEnd) < len(text)
	}
}

// openingTagID returns the id in the tag that text begins with, if that is ours. A sender writes what follows it.
func openingTagID(text string) string {
	opening, attribute := tagPatterns()
	attributes := map[string]string{}
	for _, match := range attribute.FindAllStringSubmatch(opening.FindString(text), -1) {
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

// element returns the text of the first element with a name, or "".
func element(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inner, _, closed := strings.Cut(rest, "</"+name+">")
	if !closed {
		return ""
	}
	return units.Head(strings.TrimSpace(inner), maxNameBytes)
}
