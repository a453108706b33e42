package hookinput

import (
	"regexp"
	"strings"
	"sync"
)

const tagEnd = "</channel>"

var tagPatterns = sync.OnceValues(func() (opening, attribute *regexp.Regexp) {
	const pair = `\s+(\w+)="([^"]*)"`
	return regexp.MustCompile(`^<channel(?:` + pair + `)*\s*>`), regexp.MustCompile(pair)
})

// channelIDs returns the id in a submission that begins and ends as one of our channel tags does.
// pasted is the first tag's id if anything stands outside that tag. The host escapes a tag's end in a sender's text.
func channelIDs(prompt string) (whole, pasted string) {
	start, end := strings.Index(prompt, "<channel "), strings.Index(prompt, tagEnd)
	if start < 0 || end < 0 {
		return "", ""
	}
	id := openingTagID(prompt[start:])
	if start == 0 && strings.HasSuffix(prompt, tagEnd) {
		whole = id
	}
	if start > 0 || end+len(tagEnd) < len(prompt) {
		pasted = id
	}
	return whole, pasted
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

// notifiedTask returns the id in the host's notification about background work, or "".
// Only one with a status ends the work. A monitor's event has none, whatever its own text holds.
func notifiedTask(prompt string) (id string, goesOn bool) {
	if !strings.HasPrefix(prompt, "<task-notification>") {
		return "", false
	}
	_, rest, _ := strings.Cut(prompt, "<task-id>")
	id, rest, closed := strings.Cut(rest, "</task-id>")
	if !closed {
		return "", false
	}
	beforeEvent, _, _ := strings.Cut(rest, "<event>")
	return strings.TrimSpace(id), !strings.Contains(beforeEvent, "<status>")
}
