package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

// Why a prompt waits, worded for the sender.
const (
	waitBusy    = "Claude is busy, and each prompt gets a turn of its own"
	waitJoin    = "it joins the running turn at Claude's next step"
	waitDialog  = "Claude Code waits for an answer in its terminal"
	waitEsc     = "Claude was interrupted in its terminal, so prompts wait until you have typed there, or send them now"
	waitRefused = "Claude was interrupted in its terminal, and Claude Code takes nothing from the relay until you have typed there"
	waitError   = "the last turn ended with an API error, so this waits until a turn ends well; a new prompt goes ahead of it"
	waitNoWay   = "an earlier prompt is being tried, and the last one failed: "

	waitFetch     = "Claude is watching the inbox, and fetches this when it is done with what came before"
	waitUnwatched = "nobody is watching the inbox: ask Claude to check the aiui inbox, or to keep watching it"
	waitMaybe     = "it goes when Claude next calls the inbox tool; if it is not watching, ask it to check the aiui inbox"
)

// Delivery returns how prompts get to the model, as of the last tick.
func (l *Ledger) Delivery() domain.Delivery { return l.delivery }

// Standing returns where a prompt stands, as of the last tick.
func (l *Ledger) Standing(id string) domain.Standing { return l.standings[l.byID[id]] }

// Working returns the prompts that Claude works on in the running turn, oldest first.
func (l *Ledger) Working() []string { return l.turns.Working() }

// OwnerOf returns the prompt in whose own turn an event comes, or "".
func (l *Ledger) OwnerOf(event turns.Event) string { return l.turns.OwnerOf(event) }

// SetQuestions shows a prompt's sender what Claude asks. Empty ones end that.
func (l *Ledger) SetQuestions(id string, questions domain.Questions) {
	if l.questions[id] = questions; questions == "" {
		delete(l.questions, id)
	}
}

// WorkingTab returns the tab that sent the latest of the prompts which Claude works on.
// With no hooks, a prompt counts as worked on until it is answered or another is sent.
func (l *Ledger) WorkingTab() domain.Tab {
	if r := l.lastPushed; r != nil && !l.options.Hooks && r.expectsReply && r.Status != domain.StatusAnswered && r.Unanswered == "" {
		return r.tab
	}
	for _, id := range slices.Backward(l.turns.Working()) {
		if r := l.byID[id]; r != nil && r.tab != (domain.Tab{}) {
			return r.tab
		}
	}
	return domain.Tab{}
}

// IsAboutToGo reports whether a queued prompt is likely to be handed over in a moment,
// since it waits only for the relay's next call, or for the host's word that it is idle.
func (l *Ledger) IsAboutToGo(id string, now time.Time) bool {
	r := l.byID[id]
	if r == nil || r.ticket == nil || r.Status != domain.StatusQueued || l.options.Inbox {
		return false
	}
	return r.ticket.place == handedOver || l.isNext(r, now) && !l.turns.InTurn() && l.hostHold(now) != waitDialog
}

// IsDue reports whether a prompt is with a session that is idle, and so is about to be taken or to get a cause.
func (l *Ledger) IsDue(id string) bool {
	r := l.byID[id]
	return r != nil && r.ticket != nil && r.ticket.place == handedOver && l.standings[r].Waiting == ""
}

// reportStandings tells the observer of each standing that has changed, and of the delivery.
func (l *Ledger) reportStandings(now time.Time) {
	before := l.standings
	l.standings = l.currentStandings(now)
	var changed []*record
	for r, standing := range l.standings {
		if standing != before[r] {
			changed = append(changed, r)
		}
	}
	for r := range before {
		if _, stays := l.standings[r]; !stays && l.byID[r.ID] == r {
			changed = append(changed, r)
		}
	}
	slices.SortFunc(changed, func(a, b *record) int { return cmp.Compare(a.ID, b.ID) })
	for _, r := range changed {
		update := r.statusUpdate(l.standings[r])
		update.Kind = domain.UpdateStanding
		l.report(domain.PromptEvent{Update: update})
	}
	delivery := domain.Delivery{Way: l.way, Cause: l.wayCause, Hooks: l.options.Hooks, Relay: l.relay.isConnected(now), Queued: len(l.queue.waiting)}
	if delivery != l.delivery {
		l.delivery = delivery
		l.report(domain.PromptEvent{Update: domain.Update{Kind: domain.UpdateDelivery}})
	}
}

// currentStandings has no entry for a prompt whose standing is zero.
func (l *Ledger) currentStandings(now time.Time) map[*record]domain.Standing {
	working := l.turns.Working()
	if l.queue.isEmpty() && len(working)+len(l.questions) == 0 {
		return nil
	}
	standings, hold := map[*record]domain.Standing{}, l.hostHold(now)
	for i, r := range l.queue.waiting {
		standings[r] = domain.Standing{Position: i + 1, Waiting: l.whyWaiting(r, hold, now)}
	}
	for _, r := range l.queue.handedOver {
		standing := domain.Standing{Waiting: hold, Stopping: r.stopWanted}
		if r.ticket.Now && hold == waitBusy {
			standing.Waiting = waitJoin
		}
		if standing != (domain.Standing{}) && r.Status != "" {
			standings[r] = standing
		}
	}
	for _, id := range working {
		if r := l.byID[id]; r != nil && l.options.Hooks {
			standings[r] = domain.Standing{Running: true, Stopping: r.stopWanted}
		}
	}
	for id, questions := range l.questions {
		if r := l.byID[id]; r != nil {
			standing := standings[r]
			standing.Questions = questions
			standings[r] = standing
		}
	}
	return standings
}

func (l *Ledger) whyWaiting(r *record, hostHold string, now time.Time) string {
	switch {
	case l.options.Inbox && (l.inbox.openCalls > 0 || l.turns.UsesInbox()):
		return waitFetch
	case l.options.Inbox && l.options.Hooks:
		return waitUnwatched
	case l.options.Inbox:
		return waitMaybe
	case l.goesByRelay(r, now) && l.relay.Refusing:
		return waitRefused
	case l.isInterrupted(now):
		return waitEsc
	case r.ticket.afterError:
		return waitError
	case hostHold == "" && l.way == domain.WayNone:
		return waitNoWay + l.wayCause
	}
	return cmp.Or(hostHold, waitBusy)
}
