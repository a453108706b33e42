package turns

import (
	"strings"
	"time"
)

// Kind is what an [Event] reports.
type Kind int

// The first three are submissions: a message went into the conversation.
const (
	// Prompted is the submission of one of this server's prompts.
	Prompted Kind = iota
	// Notified is the submission of the news that a background task has ended, or has something to tell.
	Notified
	// Typed is the submission of anything else, such as what the user typed.
	Typed
	ToolBegan
	ToolEnded
	// Asked means that a dialog waits for the user's permission or answer.
	Asked
	// Decided means that the server has answered such a dialog.
	Decided
	Stopped
	// Failed is the end of a turn by an API error.
	Failed
	// Interrupted is the end of a turn by Esc, by a no at a dialog, or by the relay.
	Interrupted
)

// IsSubmission reports whether a message went into the conversation.
func (k Kind) IsSubmission() bool { return k <= Typed }

// EndsTurn reports whether an event of this kind is the last of its agent's turn.
func (k Kind) EndsTurn() bool { return k >= Stopped }

// Prompt is one of this server's prompts.
type Prompt struct {
	ID string
	// Sender is the same for all prompts of one sender.
	Sender string
	// FromPage keeps from it every message that may answer anyone else.
	FromPage bool
}

func (p Prompt) input() input { return input{p.Sender, causeOtherSender} }

// Event is one report from the session's hooks. It never holds what the user typed, or a tool's input or output.
type Event struct {
	Kind Kind
	At   time.Time
	// Turn is the host's id for the turn, which older hosts do not give. Agent is set within a subagent.
	Turn, Agent string

	// Prompt is the one that was submitted. A hook gives its ID, and the ledger adds the rest.
	Prompt Prompt
	// WithWords is set if typed words stood beside the prompt's tag.
	WithWords bool
	// StopWanted is set if the prompt's sender has asked for a stop, and those words keep it from being blocked.
	StopWanted bool

	Tool string
	// ToolUse is the same when a tool begins, when it ends, and in the notification of work that it left running.
	ToolUse    string
	ToolFailed bool
	// OthersAsk is set if the dialog of another use of the same tool is known to be open still.
	OthersAsk bool
	// IsCommand marks a tool that runs a command line.
	IsCommand bool
	// Task is the background task that the tool began, or that the notification is about.
	Task string
	// AgentRuns is set if that task is a subagent or a workflow, and at a stop if any of Running is.
	AgentRuns bool
	// TaskGoesOn marks a notification that is not of the task's end, such as a monitor's event.
	TaskGoesOn bool
	// StoppedTask is a background task that the tool ended. No notification follows that.
	StoppedTask string

	// Message is the turn's last message or, after an API error, the error's text.
	Message string
	// Continued marks a second stop of one turn, which another hook had made go on.
	Continued bool
	// Running lists the background tasks at a stop. It is nil if the host did not say.
	Running *[]string
}

func (e Event) callsInbox() bool { return strings.HasSuffix(e.Tool, "__inbox") }

// Verdict is what an [Outcome] means for its prompt.
type Verdict int

// The verdicts.
const (
	// Answer is a final reply.
	Answer Verdict = iota
	// Note is a progress note, which may be empty: the answer follows when background work ends.
	Note
	// NoAnswer means that none is coming. The outcome's text is the cause.
	NoAnswer
	// Cancelled is NoAnswer because of [Machine.Stop].
	Cancelled
)

// Outcome is what the machine has concluded about one prompt.
type Outcome struct {
	Prompt  string
	Verdict Verdict
	Text    string
}

// Result is all that follows from an event.
type Result struct {
	Outcomes []Outcome
	Order    Order
	// Step says whose step the tool is, for a tool that begins.
	Step Step
	// Others are the further prompts of that tool's turn, which do not get the step.
	Others []string
	// Current is set if the event was the main agent's, in its latest turn.
	Current bool
}

// The causes of [NoAnswer], worded for the sender.
const (
	causeAPIError    = "the turn ended with an API error: "
	causeNoWords     = "the turn ended with no words, and Claude sent no reply"
	causeNewTurn     = "a new turn began before Claude answered; it was probably interrupted"
	causeEsc         = "Claude was interrupted in its terminal, by Esc or at a dialog, before it answered"
	causeInterrupted = "Claude stopped without answering; it was probably interrupted with Esc"
	causePrivate     = "Claude sent no reply, and the turn's last message is kept private, since typed words or other input went into that turn"
	causeOtherSender = "Claude sent no reply, and the turn's last message is kept private, since another sender's prompt went into that turn"
	causeOthersWork  = "Claude sent no reply, and the turn's last message is kept private, since the end of somebody else's background work went into that turn"
	causeInbox       = "Claude sent no reply, and the turn's last message is kept private, since an inbox turn begins with typed words"
	causeNextFetch   = "Claude sent no reply, and went on to the next prompt in its inbox"
	causeUnproven    = "Claude sent no reply, and nothing shows that the turn which ended was this prompt's"
	causeWorkEnded   = "its background work has ended, but no turn of its own followed, and Claude sent no reply"
)
