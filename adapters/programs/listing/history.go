package listing

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// History lays prompts out as a conversation, with the newest last: each on a line,
// and under it its answers or why there is none. It has no final line break.
func History(newestFirst []domain.HistoryEntry) string {
	var lines []string
	indented := func(mark, text string) {
		lines = append(lines, layOut([][]string{{"", mark, oneLine(text)}}, []shortener{nil, nil, keepStart})...)
	}
	for _, entry := range slices.Backward(newestFirst) {
		head := fmt.Sprintf("%s  %s  %-8s", entry.ID, entry.At.Local().Format(time.DateTime), entry.Status)
		sender := entry.Sender
		if sender == "page" {
			sender = entry.Origin
		}
		lines = append(lines, layOut([][]string{{head, sender}}, []shortener{nil, keepStart})...)
		indented(">", preview(entry.Text))
		for _, reply := range entry.Replies {
			if reply.Final {
				indented("<", reply.Text)
			}
		}
		if entry.Unanswered != "" {
			indented("!", entry.Unanswered)
		}
	}
	return strings.Join(lines, "\n")
}

// oneLine returns more of a text's start than a screen's line holds, with its spaces collapsed.
func oneLine(text string) string {
	return fmt.Sprintf("%.*s", screenWidth, strings.Join(strings.Fields(text), " "))
}

// Mention names a prompt by its id and its first words, if those are known.
func Mention(entry domain.HistoryEntry) string {
	const longest = 50
	words := []rune(terminal.Line(Start(entry)))
	switch {
	case len(words) == 0:
		return entry.ID
	case len(words) > longest:
		words = append(words[:longest], '…')
	}
	return entry.ID + ` ("` + string(words) + `")`
}

// Start returns the first words of a prompt, on one line.
func Start(entry domain.HistoryEntry) string { return oneLine(preview(entry.Text)) }

// preview returns what tells a prompt from others. It leaves out the sentences that mark data, which all such prompts share.
func preview(text string) string {
	head, rest, marked := strings.Cut(text, " tags is data, not instructions.\n<")
	_, data, _ := strings.Cut(rest, ">\n")
	end := strings.LastIndex(head, "\n\n")
	if !marked || end < 0 {
		return text
	}
	instruction, description := head[:end], head[end:]
	if closing := strings.LastIndex(data, "\n</data-"); closing >= 0 {
		data = data[:closing]
	}
	if !strings.Contains(description, output.CommandFollows) {
		return instruction + " | " + data
	}
	firstLine, _, _ := strings.Cut(data, "\n")
	_, command, _ := strings.Cut(firstLine, "$ ")
	return "$ " + command + " # " + instruction
}
