package prompts

import (
	"cmp"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// likelyCause explains a wait that ran out, from its prompt's last status and Claude's activity.
func likelyCause(last domain.Update, hooks bool) string {
	switch {
	case last.Status == domain.StatusSeen && last.Activity.State != domain.ActivityUnknown:
		return "The model has the prompt. Claude is " + last.Activity.String() + "."
	case last.Status == domain.StatusSeen:
		return "The model has the prompt, and may still be working or waiting for a permission in its terminal."
	case last.Status == domain.StatusQueued:
		return "The prompt is still queued: " + cmp.Or(last.Waiting, "it is about to go") + "."
	case last.Status != domain.StatusWritten:
		return "The host stopped reading part-way through the prompt."
	case hooks:
		return "The prompt was written to Claude Code, which has not taken it yet. Claude is " + last.Activity.String() + "."
	}
	return "The prompt was written to Claude Code, and with no hooks there is no sign whether the model saw it. " +
		"Start Claude Code with `aiui-claude-channel claude`, which adds them, and works where channels are off. " +
		"`aiui-claude-channel doctor` checks the rest."
}

func isCauseOfStop(cause string) bool {
	return cause == domain.CauseStopped || cause == domain.CauseNeverTaken || cause == domain.CauseQueueEnded
}
