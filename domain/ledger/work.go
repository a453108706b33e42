package ledger

import (
	"slices"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// maxSteps is how many of a prompt's steps are listed: the first ones, and the latest.
	maxSteps        = 200
	maxSummaryBytes = 256
	// maxOpenSteps bounds the steps whose end is awaited. Some ends are never reported.
	maxOpenSteps = 256
)

// ToolUse is what a hook tells of a tool's use, beyond its event.
type ToolUse struct {
	// IsStep is false for a tool that is this server's own.
	IsStep  bool
	Summary string
	// File is the path of the file that the tool edits, if it does.
	File string
	// Took is how long a tool that has ended ran, with no dialog. It is zero if the host did not say.
	Took time.Duration
	// Answers are those that a question which has ended got.
	Answers []domain.Answer
	// Denied marks a no at a dialog, after which the host reports no end.
	Denied bool
}

// openStep is a step whose end has not been reported.
type openStep struct {
	turns.Step
	useID, agent string
	step         domain.Step
	isCommand    bool
	// asked is set if a dialog was about the step. The host gives a dialog no id, so that is known only if no other can be meant.
	asked bool
}

func (l *Ledger) beginStep(result turns.Result, event turns.Event, use ToolUse) {
	if event.IsCommand || use.File != "" {
		for _, other := range result.Others {
			l.AddWork(other, domain.WorkChange{Incomplete: changes.Joined})
		}
	}
	r := l.byID[result.Step.Prompt]
	if r == nil || !use.IsStep {
		return
	}
	open := openStep{Step: result.Step, useID: event.ToolUse, agent: event.Agent, isCommand: event.IsCommand}
	open.step = domain.Step{Tool: event.Tool, Summary: units.Head(use.Summary, maxSummaryBytes), State: domain.StepRunning}
	if r.Work != nil {
		open.step.Index = len(r.Work.Steps) + r.Work.OmittedSteps
	}
	l.openSteps = append(l.openSteps[max(0, len(l.openSteps)-maxOpenSteps+1):], open)
	l.AddWork(r.ID, domain.WorkChange{Step: new(open.step), OmittedStep: open.step.Index >= maxSteps, Command: event.IsCommand})
}

// StepOwner returns the prompt that a tool is running for, or "" if there is none, or if its history has been deleted.
func (l *Ledger) StepOwner(toolUse string) string {
	for _, open := range l.openSteps {
		if r := l.byID[open.Prompt]; open.useID == toolUse && open.step.State == domain.StepRunning && r != nil && !r.cleared {
			return r.ID
		}
	}
	return ""
}

// WhyBusy says why Claude may change files at any moment, or is "". A turn that only waits for the inbox does not count.
func (l *Ledger) WhyBusy() string {
	switch {
	case l.turns.InTurn() && l.inbox.openCalls == 0:
		return "Claude is in a turn; wait for its end, or stop it"
	case l.turns.AgentRuns():
		return "an agent of Claude's still runs in the background"
	}
	return ""
}

// endStep counts even if the step was taken for failed meanwhile.
func (l *Ledger) endStep(event turns.Event, use ToolUse) {
	i := slices.IndexFunc(l.openSteps, func(open openStep) bool { return open.useID == event.ToolUse })
	if i < 0 {
		return
	}
	open := l.openSteps[i]
	l.openSteps = slices.Delete(l.openSteps, i, i+1)
	if open.asked && len(use.Answers) > 0 { // the terminal gave them, or the step would no longer count as asked
		l.AddWork(open.Prompt, domain.WorkChange{Answers: use.Answers})
	}
	if open.isCommand && event.Task != "" {
		l.AddWork(open.Prompt, domain.WorkChange{Incomplete: changes.InBackground})
	}
	if event.ToolFailed {
		l.setState(&open, domain.StepFailed)
	} else {
		l.setState(&open, domain.StepDone)
	}
}

// askAbout marks the step that a dialog is about, and returns it. It returns nil unless only one can be meant.
func (l *Ledger) askAbout(event turns.Event) *openStep {
	var meant []*openStep
	for i, open := range l.openSteps {
		if open.step.State == domain.StepRunning && open.agent == event.Agent && open.step.Tool == event.Tool {
			meant = append(meant, &l.openSteps[i])
		}
	}
	if event.Kind == turns.Asked {
		meant = slices.DeleteFunc(meant, func(open *openStep) bool { return open.asked })
	}
	if len(meant) != 1 {
		return nil
	}
	meant[0].asked = true
	return meant[0]
}

// denySteps takes it that an agent's steps which were asked about, and have not ended, were denied.
func (l *Ledger) denySteps(agent string) {
	for i := range l.openSteps {
		if open := &l.openSteps[i]; open.step.State == domain.StepRunning && open.asked && open.agent == agent {
			l.setState(open, domain.StepDenied)
		}
	}
}

// failSteps fails the running steps that are over.
func (l *Ledger) failSteps(over func(turns.Step) bool) {
	for i := range l.openSteps {
		if open := &l.openSteps[i]; open.step.State == domain.StepRunning && over(open.Step) {
			if open.isCommand {
				l.AddWork(open.Prompt, domain.WorkChange{Incomplete: changes.NeverEnded})
			}
			l.setState(open, domain.StepFailed)
		}
	}
}

func (l *Ledger) setState(open *openStep, state domain.StepState) {
	changed := open.step.State != state
	open.step.State = state
	isIt := func(step domain.Step) bool { return step.Index == open.step.Index }
	if r := l.byID[open.Prompt]; r != nil && changed && r.Work != nil && slices.ContainsFunc(r.Work.Steps, isIt) {
		l.AddWork(r.ID, domain.WorkChange{Step: new(open.step)})
	}
}

// AddWork records a change of a prompt's work, if the ledger has the prompt.
func (l *Ledger) AddWork(id string, change domain.WorkChange) {
	r := l.byID[id]
	if r == nil || change.Incomplete != "" && r.Work != nil && strings.Contains(r.Work.Incomplete, change.Incomplete) {
		return
	}
	next := r.Work.With(change)
	grown := next.Size() - r.Work.Size()
	l.makeRoom(grown, r)
	r.Work, l.replyBytes = next, l.replyBytes+grown
	update := domain.Update{Kind: domain.UpdateWork, PromptID: r.ID}
	if change.Step != nil {
		update.Kind, update.Step = domain.UpdateStep, change.Step
	}
	l.report(domain.PromptEvent{Update: update, Work: &change})
}
