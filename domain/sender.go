package domain

// Sender is who a prompt or a request comes from: the server's own console, a page
// of some other origin, or a script. The zero value is a script. It is set once,
// where a request comes in, and decides who gets what.
type Sender struct {
	// Origin is that of a page or of the console.
	Origin  string
	Console bool
}

// IsPage reports whether the sender is a page other than the console.
func (s Sender) IsPage() bool { return s.Origin != "" && !s.Console }

// Kind returns "console", "page" or "script", as [HistoryEntry] has it.
func (s Sender) Kind() string {
	switch {
	case s.Console:
		return "console"
	case s.IsPage():
		return "page"
	}
	return "script"
}

// MayManage reports whether s may list a prompt that owner sent, see the work done
// for it, and stop it. A page may for its own origin's prompts, and the others for all.
func (s Sender) MayManage(owner Sender) bool { return !s.IsPage() || s.Origin == owner.Origin }
