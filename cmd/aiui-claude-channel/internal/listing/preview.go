package listing

import (
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/output"
)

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
