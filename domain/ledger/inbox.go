package ledger

import (
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// MaxFetchBytes is the most that one fetch returns. A prompt for the inbox must be no larger.
const MaxFetchBytes = 64 << 10

type inbox struct {
	// openCalls counts the model's calls that wait for a prompt, and typed the times that the user has typed.
	openCalls, typed int
}

// BeginFetch records that the model waits at the inbox, until [Ledger.EndFetch]. It returns a mark for [Ledger.UserWaits].
func (l *Ledger) BeginFetch() (mark int) {
	l.inbox.openCalls++
	return l.inbox.typed
}

// EndFetch records that it no longer does.
func (l *Ledger) EndFetch() { l.inbox.openCalls-- }

// UserWaits reports whether the user has typed, during an inbox call or just before. The model gets those words only when the call returns.
func (l *Ledger) UserWaits(mark int) bool { return l.inbox.typed != mark || l.turns.HasTypedAhead() }

// Fetch hands the oldest prompt to an inbox call that began at the given time. Prompts that were
// sent to join it go along. So do all that fit, if there are no hooks to tell whose answer is whose.
func (l *Ledger) Fetch(callBegan time.Time) (fetched []Parcel) {
	size := 0
	for _, r := range slices.Clone(l.queue.waiting) {
		t := r.ticket
		size += t.Bytes
		if len(fetched) > 0 && (size > MaxFetchBytes || l.options.Hooks && !t.Now) {
			break
		}
		fetched = append(fetched, t.Parcel)
		l.queue.remove(r)
		l.markSeen(r, "inbox tool")
		l.turns.Fetch(r.enterTurn(), callBegan)
	}
	return fetched
}

// Unfetch queues a prompt again, in its old place and even past the limits, since the host threw
// the call's result away. If the model has replied, it did get the prompt, which then stays as it is.
func (l *Ledger) Unfetch(prompt domain.Prompt) {
	r := l.byID[prompt.ID]
	if r == nil || r.ticket == nil || len(r.Replies) > 0 {
		return
	}
	l.turns.Release(r.ID)
	if r.stopWanted {
		l.dropFromQueue(r, domain.CauseWithdrawn)
		return
	}
	r.ticket.Prompt = prompt
	l.queue.move(r, waiting)
	l.markQueued(r, "the inbox call was cancelled")
}
