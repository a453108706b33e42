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

// notifiedTaskID returns the id in the host's notification that background work has ended, or "".
func notifiedTaskID(prompt string) string {
	if !strings.HasPrefix(prompt, "<task-notification>") {
		return ""
	}
	_, rest, _ := strings.Cut(prompt, "<task-id>")
	id, _, closed := strings.Cut(rest, "</task-id>")
	if !closed {
		return ""
	}
	return strings.TrimSpace(id)
}
