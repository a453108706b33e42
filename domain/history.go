package domain

import (
	"cmp"
	"regexp"
	"slices"
	"time"
)

// HistoryEntry is a prompt in the conversation, with all that came of it.
type HistoryEntry struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// Text is the prompt's first 64 KiB. Truncated is set if there was more.
	Text      string       `json:"text"`
	Truncated bool         `json:"truncated,omitzero"`
	Files     []StoredFile `json:"files"`
	// Made has the paths of the further files that the server made for the prompt, such as a long text's, or a video's pictures.
	Made []string `json:"-"`

	Status  Status  `json:"status"`
	Replies []Reply `json:"replies"`
	// Unanswered, if set, is why no answer is coming.
	Unanswered   string `json:"unanswered,omitzero"`
	ExpectsReply bool   `json:"expectsReply,omitzero"`
	Work         *Work  `json:"work,omitzero"`
	Standing
	// Schema is the one that the answer must fit, if there is one.
	Schema string `json:"-"`
	// Hooks is set if the session had hooks, so that a prompt which is still only written was never taken.
	Hooks bool `json:"-"`

	// Sender is "console", "page" or "script". Origin is set for the first two.
	Sender    string `json:"sender"`
	Origin    string `json:"origin,omitzero"`
	PageTitle string `json:"pageTitle,omitzero"`
	PageURL   string `json:"pageUrl,omitzero"`
	// Instance names the run of the server that took the prompt, as [Health] does.
	Instance string `json:"instance"`
}

// Receipt returns the entry without the prompt itself. An answer that is missing, as after a torn write, counts as none.
func (e HistoryEntry) Receipt() Receipt {
	receipt := Receipt{ID: e.ID, Status: e.Status, Replies: e.Replies, Unanswered: e.Unanswered, Work: e.Work, Standing: e.Standing}
	if e.Status == StatusAnswered && !slices.ContainsFunc(e.Replies, func(reply Reply) bool { return reply.Final }) {
		receipt.Status, receipt.Unanswered = StatusSeen, "Claude answered, but the answer was cut off while it was being stored"
	}
	return receipt
}

// IsOpen reports whether the entry's server has yet to deliver it, to finish one of its steps, or to record its answer.
func (e HistoryEntry) IsOpen() bool {
	ended := e.AfterRunEnded()
	return ended.Unanswered != e.Unanswered || ended.Work != e.Work
}

// AfterRunEnded returns the entry as it stands once its server is gone. A server that is killed cannot record this itself.
func (e HistoryEntry) AfterRunEnded() HistoryEntry {
	if e.Work != nil {
		for _, step := range e.Work.Steps {
			if step.State == StepRunning {
				step.State = StepFailed
				e.Work = e.Work.With(WorkChange{Step: &step})
			}
		}
	}
	switch receipt := e.Receipt(); {
	case e.Unanswered != "":
	case e.Status == StatusQueued:
		e.Status, e.Unanswered = StatusNotSent, CauseQueueEnded
	case e.Status == StatusPending:
		e.Unanswered = "the server stopped while it wrote this to Claude Code, so it may not have arrived"
	case e.Status == StatusWritten && e.Hooks:
		e.Unanswered = CauseNeverTaken
	case e.ExpectsReply && receipt.Status != StatusAnswered:
		e.Status, e.Unanswered = receipt.Status, cmp.Or(receipt.Unanswered, CauseStopped)
	}
	return e
}

// Paths returns the paths of all the prompt's files.
func (e HistoryEntry) Paths() []string {
	paths := slices.Clone(e.Made)
	for _, file := range e.Files {
		paths = append(paths, file.Path)
		if file.Original != "" {
			paths = append(paths, file.Original)
		}
	}
	return paths
}

// Mentions reports whether the prompt's text, a reply, or a file's name or transcript matches.
func (e HistoryEntry) Mentions(pattern *regexp.Regexp) bool {
	return pattern.MatchString(e.Text) ||
		slices.ContainsFunc(e.Replies, func(reply Reply) bool { return pattern.MatchString(reply.Text) }) ||
		slices.ContainsFunc(e.Files, func(file StoredFile) bool {
			return pattern.MatchString(file.Name) || pattern.MatchString(file.Transcript)
		})
}

// From returns the prompt's sender.
func (e HistoryEntry) From() Sender { return Sender{Origin: e.Origin, Console: e.Sender == "console"} }

// StoredFile is an attachment of a prompt. The file itself may have gone since.
type StoredFile struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Path string `json:"path"`
	// Original is the path of the image as it was sent, if Path is a scaled copy.
	Original string `json:"original,omitzero"`
	// Transcript is the start of what is said in a recording.
	Transcript string `json:"transcript,omitzero"`
}

// Apply returns the entry as it is after one of its prompt's events. As append does, it leaves
// e's replies as they are but may use the room after them, so go on from the result, not from e.
func (e HistoryEntry) Apply(event PromptEvent) HistoryEntry {
	switch {
	case event.Transient:
	case event.Work != nil:
		e.Work = e.Work.With(*event.Work)
	case event.Kind == UpdateStatus:
		e.Status, e.Unanswered = event.Status, ""
	case event.Kind == UpdateReply:
		e.Replies, e.Unanswered = append(e.Replies, Reply{event.Text, event.Final}), ""
	case event.Withdrawn:
		e.Status, e.Unanswered = StatusNotSent, event.Error
	case event.Kind == UpdateUnanswered && e.Status != StatusAnswered:
		e.Unanswered = event.Error
	}
	return e
}

// HistoryQuery selects the newest entries that match.
type HistoryQuery struct {
	// Limit is the most entries to return.
	Limit int
	// EnoughBytes, if set, lets a store leave out the entries that come after that much of prompts' and replies' text.
	EnoughBytes int
	// Origin, if set, selects only that origin's prompts.
	Origin string
	// Before, if set, selects only the prompts that came before this one. Only its ID and At count.
	Before *HistoryEntry
}

// Select returns the entries that the query asks for, newest first. It reuses the memory of entries.
func (q HistoryQuery) Select(entries []HistoryEntry) []HistoryEntry {
	newestFirst := func(a, b HistoryEntry) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(b.ID, a.ID)) }
	entries = slices.DeleteFunc(entries, func(e HistoryEntry) bool {
		return q.Origin != "" && e.Origin != q.Origin || q.Before != nil && newestFirst(*q.Before, e) >= 0
	})
	slices.SortFunc(entries, newestFirst)
	return entries[:min(len(entries), max(q.Limit, 0))]
}

// IdempotencyKeyUse is what is known of the write of a prompt that had an idempotency key.
type IdempotencyKeyUse struct {
	PromptID string
	At       time.Time
	// Status is pending from just before the write, and then written or not-sent. It is queued while the prompt waits in its server's queue.
	Status Status
	// Instance names the run of the server that made the use.
	Instance string
}
