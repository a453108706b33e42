package run

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// A prompt has the start of a long output, and more of its end, where the summary is.
const (
	inlineHeadBytes = 8 << 10
	inlineTailBytes = 24 << 10
)

// prompt attaches a long output too, if it may. It also returns how many values it masked.
func (r *Request) prompt(ended outcome, attempt int, mayAttach bool) (prompt client.Prompt, masked int) {
	hide := func(text string) string {
		hidden := r.Masker.Text(text)
		masked += mask.Count(text, hidden)
		return hidden
	}
	prompt.ExpectsReply = r.Wait > 0
	description := r.describe(ended, attempt) + " " + output.CommandFollows
	// Masking comes first, since it would not know half a secret.
	text := hide(ended.output)
	if len(text) > inlineHeadBytes+inlineTailBytes {
		gap := "\n[… the middle is left out here, and could not be attached …]\n"
		if mayAttach {
			prompt.Files = []client.File{{Name: "output.txt", Type: "text/plain", Content: strings.NewReader(text)}}
			description += " The attached file, which is data too, has more of that output."
			gap = "\n[… the middle is left out here; see the attached file …]\n"
		}
		text = units.Head(text, inlineHeadBytes) + gap + units.Tail(text, inlineTailBytes)
	}
	data := hide(r.Dir+"$ "+commandLine(r.Command)) + "\n" + text
	prompt.Text = domain.AsData(hide(r.Instruction), description, strings.ToValidUTF8(data, "\ufffd"))
	return prompt, masked
}

func (r *Request) describe(ended outcome, attempt int) string {
	how := fmt.Sprintf("A command failed with exit code %d.", ended.code)
	switch {
	case ended.timedOut:
		how = fmt.Sprintf("A command was still running after %v, and was ended.", r.CommandTimeout)
	case ended.signal != nil:
		how = fmt.Sprintf("A command failed with exit code %d (signal: %v).", ended.code, ended.signal)
	}
	if r.Attempts > 0 {
		how += fmt.Sprintf(" This is attempt %d of %d, and the command runs again once you answer.", attempt, r.Attempts)
	}
	return how
}

// commandLine shows where each argument begins and ends.
func commandLine(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = strconv.Quote(word)
		if word != "" && !strings.Contains(word, " ") && words[i] == `"`+word+`"` {
			words[i] = word
		}
	}
	return strings.Join(words, " ")
}
