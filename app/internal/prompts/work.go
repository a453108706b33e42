package prompts

import (
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
)

// StepOwner returns the prompt that a tool is running for, or "".
func (d *Dispatcher) StepOwner(toolUse string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.StepOwner(toolUse)
}

// WhyBusy says why Claude may change files at any moment, or is "".
func (d *Dispatcher) WhyBusy() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.WhyBusy()
}

// AddWork records changes of a prompt's work.
func (d *Dispatcher) AddWork(id string, changes ...domain.WorkChange) {
	d.change(func() {
		for _, change := range changes {
			d.ledger.AddWork(id, change)
		}
	})
}

// Working returns the prompts that Claude works on in the running turn, oldest first.
func (d *Dispatcher) Working() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.Working()
}

// OwnerOf returns the prompt in whose own turn an event comes, or "".
func (d *Dispatcher) OwnerOf(event turns.Event) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger.OwnerOf(event)
}

// SetQuestions shows a prompt's sender what Claude asks. Empty ones end that.
func (d *Dispatcher) SetQuestions(id string, questions domain.Questions) {
	d.change(func() { d.ledger.SetQuestions(id, questions) })
}
