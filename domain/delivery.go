package domain

// Way is how a session takes its prompts.
type Way string

// The ways.
const (
	// WayUnknown means that no prompt has shown it yet. The channel is tried first.
	WayUnknown Way = "unknown"
	WayChannel Way = "channel"
	// WayRelay is the mod that submits prompts where Claude Code drops pushes.
	WayRelay Way = "relay"
	WayInbox Way = "inbox"
	// WayNone means that the last prompt was not taken. The next is still tried.
	WayNone Way = "none"
)

// Delivery says how prompts get from a server to the model.
type Delivery struct {
	Way Way `json:"way"`
	// Cause comes with [WayNone], and has the likely reason and its fix.
	Cause string `json:"cause,omitzero"`
	// Hooks is set if the session reports its turns. Without that there is no queue, and prompts are pushed at once.
	Hooks bool `json:"hooks,omitzero"`
	// Relay is set while the relay is connected, whether or not it is needed.
	Relay bool `json:"relay,omitzero"`
	// Queued counts the prompts that wait.
	Queued int `json:"queued,omitzero"`
}

// Standing is where a prompt stands just now. Only its own server knows that, and no history keeps it.
type Standing struct {
	// Position is a queued prompt's place in the queue, from 1.
	Position int `json:"position,omitzero"`
	// Waiting says why a prompt has yet to be taken.
	Waiting string `json:"waiting,omitzero"`
	// Running is set while Claude works on the prompt in a turn, which may go on after the answer.
	Running bool `json:"running,omitzero"`
	// Stopping is set from a request to stop until that has taken effect, or the turn has ended.
	Stopping bool `json:"stopping,omitzero"`
	// Questions is set while Claude waits for an answer to them in the prompt's own turn.
	Questions Questions `json:"questions,omitzero"`
}

// StopState says what became of a request to stop a prompt.
type StopState string

// The states. After the last two, the stop has taken effect only once the prompt is no longer [Standing].Stopping.
const (
	// StopWithdrawn means that the prompt has left the queue, and never arrives.
	StopWithdrawn StopState = "withdrawn"
	// StopStopping means that the prompt is kept from the model, or that its turn is being ended.
	StopStopping StopState = "stopping"
	// StopTelling means that the turn holds more than this prompt. It goes on, and the next hook tells the model.
	StopTelling StopState = "telling"
)

// StopResult answers a request to stop a prompt.
type StopResult struct {
	State StopState `json:"state"`
	// AtOnce means that the relay ends the turn now. Otherwise it ends at Claude's next tool.
	AtOnce bool `json:"atOnce,omitzero"`
	// Also lists the sender's other prompts that end with the turn.
	Also []string `json:"also,omitempty"`
}

// CauseWithdrawn is why a prompt that was taken back gets no answer.
const CauseWithdrawn = "it was stopped on request, and withdrawn before the model got it"

// Why a prompt got no further when its server ended. The history gives the same causes after a crash.
const (
	CauseStopped    = "the server stopped before an answer came"
	CauseQueueEnded = "the server stopped while this was queued, so it never reached Claude"
	CauseNeverTaken = "the server stopped before it saw Claude Code take this"
)
