package domain

import "github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"

// Status says how far a prompt is known to have got. Each is claimed only on evidence.
type Status string

// The statuses, in the order that a prompt passes them.
const (
	// StatusPending means that the write to the host has begun and has not finished.
	StatusPending Status = "pending"
	// StatusWritten means that the prompt is in the host's pipe, or queued in the inbox.
	StatusWritten Status = "written"
	// StatusSeen means that a hook reported it, the inbox handed it over, or a reply has begun.
	StatusSeen Status = "seen"
	// StatusAnswered means that a final reply exists.
	StatusAnswered Status = "answered"
)

// Reply is the model's answer to a prompt or, if not Final, a progress note.
type Reply struct {
	Text  string `json:"text"`
	Final bool   `json:"final"`
}

// Receipt is all that is known about a prompt.
type Receipt struct {
	ID      string  `json:"id"`
	Status  Status  `json:"status"`
	Replies []Reply `json:"replies"`
}

// The kinds of [Update].
const (
	UpdateStatus = "status"
	UpdateReply  = "reply"
	// UpdateUnanswered ends a wait that got no final reply. Error says why.
	UpdateUnanswered = "unanswered"
)

// Update is news of a prompt, for a sender who asked for it.
type Update struct {
	Kind     string `json:"kind"`
	ThreadID string `json:"threadId"`
	PromptID string `json:"promptId"`
	Status   Status `json:"status"`
	Text     string `json:"text"`
	Final    bool   `json:"final"`
	Error    string `json:"error"`
}

// Encode returns the update as it goes on the wire.
func (u Update) Encode() []byte {
	b := rawjson.NewBuilder(128+len(u.Text)).String("kind", u.Kind).OptionalString("threadId", u.ThreadID).String("promptId", u.PromptID)
	if u.Kind == UpdateReply {
		return b.String("text", u.Text).Bool("final", u.Final).End()
	}
	return b.OptionalString("status", string(u.Status)).OptionalString("error", u.Error).End()
}

// HookEvent is what the hook command tells a server about a Claude Code session.
// It never holds what the user typed.
type HookEvent struct {
	SessionID string `json:"sessionId"`
	// Stopped is true at the end of a turn, and false when a prompt was submitted.
	Stopped bool `json:"stopped,omitzero"`
	// PromptID is the id in the submitted prompt's channel tag, if it was one.
	PromptID string `json:"promptId,omitzero"`
	// Message is the model's last message in the turn that stopped.
	Message string `json:"message,omitzero"`
}
