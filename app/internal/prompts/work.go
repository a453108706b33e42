package prompts

import "github.com/aiuiclaudechannel/aiui-claude-channel/domain"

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
