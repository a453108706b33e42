package domain

import (
	"strconv"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// Status says how far a prompt is known to have got. Each is claimed only on evidence.
type Status string

// The statuses, in the order that a prompt passes them.
const (
	// StatusQueued means that the prompt waits in the server for its turn, or for the model to fetch it.
	StatusQueued Status = "queued"
	// StatusPending means that the write to the host has begun and has not finished.
	StatusPending Status = "pending"
	// StatusWritten means that the prompt is in the host's pipe, or that the relay has it.
	StatusWritten Status = "written"
	// StatusSeen means that a hook reported it, the inbox handed it over, or a reply has begun.
	StatusSeen Status = "seen"
	// StatusAnswered means that a final reply exists.
	StatusAnswered Status = "answered"
	// StatusNotSent ends a prompt that was queued or pending: the host does not have it, and never will.
	StatusNotSent Status = "not-sent"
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
	// Unanswered, if set, is why no answer is coming. A later reply clears it.
	Unanswered string `json:"unanswered,omitzero"`
	// Work is nil until Claude has used a tool for the prompt.
	Work *Work `json:"work,omitzero"`
	Standing
}

// The kinds of [Update].
const (
	UpdateStatus = "status"
	UpdateReply  = "reply"
	// UpdateUnanswered ends a wait that got no final reply. Error says why.
	UpdateUnanswered = "unanswered"
	// UpdateActivity says that Claude is now doing something else.
	UpdateActivity = "activity"
	// UpdateStep says that a step has begun or ended. Only a follower that asks gets it.
	UpdateStep = "step"
	// UpdateQuestions says that Claude asks something or, with no Questions, that it no longer does. It goes to the followers that get steps.
	UpdateQuestions = "questions"
	// UpdateWork is any other change of a prompt's work. Only observers get it.
	UpdateWork = "work"
	// UpdateStanding says that a prompt's [Standing] has changed. Only observers get it. If the prompt waits, a follower gets its status again.
	UpdateStanding = "standing"
	// UpdateDelivery says that the server's [Delivery] has changed. It is about no prompt, and only observers get it.
	UpdateDelivery = "delivery"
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
	// Position and Waiting come with the status of a prompt that waits, as in [Standing].
	Position int    `json:"position"`
	Waiting  string `json:"waiting"`
	// Provisional marks a progress note that stands in as the final reply, because
	// the wait ran out while the prompt's background work was still running.
	Provisional bool `json:"provisional"`
	// Activity comes with [UpdateActivity], and with the end of a wait that ran out.
	Activity Activity `json:"activity"`
	// Step comes with [UpdateStep], and must not be changed.
	Step *Step `json:"step,omitzero"`
	// Questions comes with [UpdateQuestions].
	Questions Questions `json:"questions,omitzero"`
}

// Encode returns the update as it goes on the wire.
func (u Update) Encode() []byte {
	b := rawjson.NewBuilder(128+len(u.Text)).String("kind", u.Kind).OptionalString("threadId", u.ThreadID).String("promptId", u.PromptID)
	if u.Kind == UpdateReply {
		return b.String("text", u.Text).Bool("final", u.Final).Flag("provisional", u.Provisional).End()
	}
	if u.Kind == UpdateQuestions && u.Questions != "" {
		return b.Raw("questions", []byte(u.Questions)).End()
	}
	if u.Step != nil {
		step, _ := rawjson.Marshal(u.Step) // strings and a number always encode
		return b.Raw("step", step).End()
	}
	if u.Activity.State != "" {
		b = b.Raw("activity", rawjson.NewBuilder(64).String("state", string(u.Activity.State)).OptionalString("tool", u.Activity.Tool).End())
	}
	if u.Position > 0 {
		b = b.Raw("position", strconv.AppendInt(nil, int64(u.Position), 10))
	}
	return b.OptionalString("status", string(u.Status)).OptionalString("waiting", u.Waiting).OptionalString("error", u.Error).End()
}

// PromptEvent is one step in the life of any of a server's prompts or, with
// [UpdateActivity] and no PromptID, a change in what Claude is doing.
type PromptEvent struct {
	Update
	// Prompt describes the prompt itself, and is set on its first event. It must not be changed.
	Prompt *HistoryEntry
	// Work comes with [UpdateStep] and [UpdateWork], and must not be changed.
	Work *WorkChange
	// Evidence names what moved a status on, unless that was a write to the sink.
	Evidence string
	// Withdrawn marks the [UpdateUnanswered] of a prompt that was never delivered.
	Withdrawn bool
	// Transient marks an [UpdateUnanswered] that only ends the waits for a prompt which asked for no answer. No receipt keeps it.
	Transient bool
	// Last means that the server no longer follows the prompt.
	Last bool
}
