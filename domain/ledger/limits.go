package ledger

import (
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Records are bounded by count and replies and work by size, to under 8 MiB together.
const (
	keptPrompts      = 1000
	keptWhileAwaited = 2048
	maxReplyBytes    = 6 << 20
	maxRepliesToOne  = 4 << 20
	replyOverhead    = 48
)

// keep adds a delivered prompt and lets the oldest go.
func (l *Ledger) keep(r *record) {
	l.recent, r.kept = append(l.recent, r), true
	if len(l.recent) <= keptPrompts {
		return
	}
	oldest := removeFirst(&l.recent)
	if oldest.holds > 0 && oldest.Status != domain.StatusAnswered || l.isLive(oldest) {
		l.awaited = append(l.awaited, oldest)
		if len(l.awaited) <= keptWhileAwaited {
			return
		}
		i := max(0, slices.IndexFunc(l.awaited, func(r *record) bool { return !l.isLive(r) }))
		oldest = l.awaited[i]
		l.awaited = slices.Delete(l.awaited, i, i+1)
	}
	l.evict(oldest, "too many came after it")
}

func removeFirst(records *[]*record) *record {
	first := (*records)[0]
	(*records)[0] = nil // or the slice's memory would keep it alive
	*records = (*records)[1:]
	return first
}

// makeRoom forgets the oldest prompts that have replies or work, answered ones first, until size more bytes fit.
func (l *Ledger) makeRoom(size int, spare *record) {
	for _, answered := range []bool{true, false} {
		for _, records := range [][]*record{l.awaited, l.recent} {
			for _, r := range records {
				if l.replyBytes+size <= maxReplyBytes {
					return
				}
				if r != spare && r.size() > 0 && (r.Status == domain.StatusAnswered) == answered {
					l.evict(r, "later replies took its room")
				}
			}
		}
	}
}

func (l *Ledger) evict(r *record, why string) {
	l.forget(r, domain.PromptEvent{Update: domain.Update{Error: "the prompt is no longer kept: " + why}})
}

// forget removes a record. Its last event is reported if it is a withdrawal, or if anyone may be waiting for one.
func (l *Ledger) forget(r *record, last domain.PromptEvent) {
	if l.byID[r.ID] != r {
		return
	}
	if last.Withdrawn || r.holds > 0 || r.awaitsAnswer() && r.Unanswered == "" {
		last.Kind, last.PromptID, last.Status, last.Last = domain.UpdateUnanswered, r.ID, r.Status, true
		l.report(last)
	}
	l.queue.remove(r)
	l.turns.Release(r.ID)
	delete(l.byID, r.ID)
	delete(l.byKey, r.key)
	l.dropReplies(r)
}

func (l *Ledger) dropReplies(r *record) {
	l.replyBytes -= r.size()
	r.Replies, r.Work, r.replyBytes = nil, nil, 0
}

func (r *record) size() int { return r.replyBytes + r.Work.Size() }
