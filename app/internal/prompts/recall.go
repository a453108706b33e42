package prompts

import (
	"slices"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// maxKnownByKey bounds the prompts of other runs that are known by their keys alone.
const maxKnownByKey = 1000

// Lookup returns a prompt's receipt.
func (d *Dispatcher) Lookup(id string) (domain.Receipt, error) {
	d.mu.Lock()
	receipt, err := d.ledger.Lookup(id)
	d.mu.Unlock()
	if err == nil {
		return receipt, nil
	}
	entry, err := d.recall(id)
	return entry.Receipt(), err
}

// isTaken reports whether the host has shown that it has a prompt of this run.
func (d *Dispatcher) isTaken(id string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	receipt, _ := d.ledger.Lookup(id)
	return receipt.Status == domain.StatusSeen || receipt.Status == domain.StatusAnswered
}

// CheckOwner fails with [domain.ErrNotYours] unless a sender may see a prompt's work, and stop it.
func (d *Dispatcher) CheckOwner(by domain.Sender, id string) error {
	d.mu.Lock()
	owner, recent := d.ledger.SenderOf(id)
	d.mu.Unlock()
	if !recent {
		entry, err := d.recall(id)
		if err != nil {
			return err
		}
		owner = entry.From()
	}
	if !by.MayManage(owner) {
		return domain.ErrNotYours
	}
	return nil
}

// keepKnownByKey remembers a prompt of another run whose id a sender got by repeating an idempotency key.
// The sender can then look that id up, even if the history does not have the prompt.
func (d *Dispatcher) keepKnownByKey(entry domain.HistoryEntry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.knownByKey = append(d.knownByKey[max(0, len(d.knownByKey)-maxKnownByKey+1):], entry)
}

// recall finds a prompt that the ledger does not have.
func (d *Dispatcher) recall(id string) (domain.HistoryEntry, error) {
	entry, err := d.Recorder.Find(id)
	if err == nil {
		return entry, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, known := range slices.Backward(d.knownByKey) {
		if known.ID == id {
			return known, nil
		}
	}
	return entry, err
}

// closedError says why a prompt of the history can be neither answered nor awaited here.
type closedError struct {
	status domain.Status
	cause  string
}

func (e *closedError) Error() string { return e.cause }

// restore brings a prompt back into the ledger, if only the history has it.
func (d *Dispatcher) restore(id string) error {
	d.mu.Lock()
	recent, clears := d.ledger.Has(id), d.clears
	d.mu.Unlock()
	if recent {
		return nil
	}
	entry, err := d.recall(id)
	isOpen := entry.Status == domain.StatusQueued || entry.ExpectsReply && entry.Status != domain.StatusAnswered
	switch {
	case err != nil:
		return err
	case entry.Status == domain.StatusNotSent:
		return &closedError{entry.Status, entry.Unanswered}
	case entry.Instance != d.Instance && isOpen && entry.Unanswered == "":
		return &closedError{entry.Status, causeOtherServer}
	}
	d.change(func() {
		if d.clears == clears { // or what was read has been deleted meanwhile
			d.ledger.Restore(entry)
		}
	})
	return nil
}

// Clear forgets every prompt that is not open, and what was said to those that are. It calls forget with
// the ids of those, as it would an observer: after the events from before, and before any from after.
func (d *Dispatcher) Clear(forget func(open []string)) {
	d.change(func() {
		open := d.ledger.Clear()
		d.clears, d.knownByKey = d.clears+1, nil
		d.events.enqueue(queued{step: func() { forget(open) }})
	})
}
