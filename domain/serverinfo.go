package domain

// ServerInfo is a server's entry in the registry. Entries written by the npm
// package may lack Schema and Kind.
type ServerInfo struct {
	Schema int `json:"schema,omitzero"`
	// Kind is "channel", or "debug" for a server with no model behind it.
	Kind string `json:"kind,omitzero"`
	Tag  string `json:"tag"`
	PID  int    `json:"pid"`
	PPID int    `json:"ppid"`
	Port int    `json:"port"`
	CWD  string `json:"cwd"`
	// StartedAt is an RFC 3339 time.
	StartedAt string `json:"startedAt"`
	// Private says that whatever answers on the port must prove that it holds the user's key.
	Private bool `json:"private,omitzero"`
}

// Health is the answer to GET /health.
type Health struct {
	OK    bool `json:"ok"`
	PID   int  `json:"pid"`
	PPID  int  `json:"ppid"`
	Debug bool `json:"debug,omitzero"`
	// Instance differs for every run of a server, so a client can tell that it restarted.
	Instance  string           `json:"instance"`
	Tag       string           `json:"tag"`
	CWD       string           `json:"cwd"`
	PageTools PageToolsSummary `json:"pageTools"`
	Session   SessionSummary   `json:"session"`
	Activity  Activity         `json:"activity"`
	Delivery  Delivery         `json:"delivery"`
	// Inbox is set if prompts are queued for the model to fetch, not pushed.
	Inbox bool `json:"inbox,omitzero"`
	// Transcribe is set if a speech recogniser is, so that POST /transcribe works.
	Transcribe bool `json:"transcribe,omitzero"`
	// Private is set if callers need a key. One that gave none learns only OK, PID and this.
	Private bool `json:"private,omitzero"`
	// Approvals is set if permission dialogs can be answered through /approvals.
	Approvals bool `json:"approvals,omitzero"`
}

// SessionState is how one of the user's sessions stands, for the console. Of another one that is private, it has only URL and Private.
type SessionState struct {
	// Name tells the session from the others: by the tag that the user gave it, or else by as much of its folder's path as that takes.
	Name    string `json:"name"`
	Tag     string `json:"tag,omitzero"`
	CWD     string `json:"cwd,omitzero"`
	URL     string `json:"url"`
	Current bool   `json:"current,omitzero"`
	Private bool   `json:"private,omitzero"`
	Branch  string `json:"branch,omitzero"`
	// Working is the start of the prompt that Claude works on.
	Working string `json:"working,omitzero"`
	Queued  int    `json:"queued,omitzero"`
	// NeedsUser is set while a dialog waits.
	NeedsUser bool `json:"needsUser,omitzero"`
}
