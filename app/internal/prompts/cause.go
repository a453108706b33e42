package prompts

import "github.com/aiuiclaudechannel/aiui-claude-channel/domain"

// likelyCause explains a wait that ran out, from its prompt's last status and Claude's activity.
func likelyCause(last domain.Update, inbox bool) string {
	busy := last.Activity.State == domain.ActivityWorking || last.Activity.State == domain.ActivityWaiting
	doing := "Claude is " + last.Activity.String() + "."
	switch {
	case last.Status == domain.StatusSeen && last.Activity.State != domain.ActivityUnknown:
		return "The model has the prompt. " + doing
	case last.Status == domain.StatusSeen:
		return "The model has the prompt, and may still be working or waiting for a permission in its terminal."
	case last.Status != domain.StatusWritten:
		return "The host stopped reading part-way through the prompt."
	case inbox && busy:
		return "The prompt is still queued: the model has not called the inbox tool. " + doing
	case inbox:
		return "The prompt is still queued: the model has not called the inbox tool. Ask it to check its inbox."
	case busy:
		return "The prompt was written to Claude Code, which has not taken it up yet. " + doing
	}
	return "The prompt was written to Claude Code, which acknowledges nothing, and there is no sign that the model saw it. " +
		"Likely causes: Claude Code was started without the channel; channels are off for it " +
		"(no login, an organisation's policy, Bedrock, Vertex or Foundry); or it is still busy with another turn. " +
		"Start it with `aiui-claude-channel claude`, or with `claude --dangerously-load-development-channels server:aiui`. " +
		"`aiui-claude-channel doctor` checks the rest."
}
