package ledger

import (
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/ledger/turns"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// What is kept of one prompt's work.
	maxSteps        = 200
	maxChangedFiles = 500
	maxDiffBytes    = 1_000_000
	maxSummaryBytes = 256
	maxPathBytes    = 1024
	// maxOpenSteps bounds the steps whose end is awaited. Some ends are never reported.
	maxOpenSteps = 256
)

// ToolUse is what a hook tells of a tool's use, beyond its event.
type ToolUse struct {
	// IsStep is false for a tool that is this server's own.
	IsStep  bool
	Summary string
	// Changes are those of files, once the tool has ended.
	Changes []domain.WorkChange
	// Denied marks the server's own no to a dialog, after which the host reports no end.
	Denied bool
}

// openStep is a step whose end has not been reported.
type openStep struct {
	turns.Step
	useID, agent string
	step         domain.Step
	omitted      bool
}

func (l *Ledger) beginStep(whose turns.Step, event turns.Event, use ToolUse) {
	r := l.byID[whose.Prompt]
	if r == nil || !use.IsStep {
		return
	}
	open := openStep{Step: whose, useID: event.ToolUse, agent: event.Agent}
	open.step = domain.Step{Tool: event.Tool, Summary: units.Head(use.Summary, maxSummaryBytes), State: domain.StepRunning}
	if r.Work != nil {
		open.step.Index = len(r.Work.Steps)
	}
	open.omitted = open.step.Index >= maxSteps
	l.openSteps = append(l.openSteps[max(0, len(l.openSteps)-maxOpenSteps+1):], open)
	change := domain.WorkChange{OmittedStep: open.omitted, RanCommand: event.IsCommand}
	if !open.omitted {
		change.Step = new(open.step)
	}
	l.addWork(r, change)
}

// endStep counts even if the step was taken for failed meanwhile: what the tool changed, it changed for that prompt.
func (l *Ledger) endStep(event turns.Event, use ToolUse) {
	i := slices.IndexFunc(l.openSteps, func(open openStep) bool { return open.useID == event.ToolUse })
	if i < 0 {
		return
	}
	open := l.openSteps[i]
	l.openSteps = slices.Delete(l.openSteps, i, i+1)
	r := l.byID[open.Prompt]
	if r == nil {
		return
	}
	for _, change := range use.Changes {
		l.addWork(r, r.fit(change))
	}
	if event.ToolFailed {
		l.setState(&open, domain.StepFailed)
	} else {
		l.setState(&open, domain.StepDone)
	}
}

// denyStep fails the step that a dialog was about, if only one can be meant. The host gives a dialog no id.
func (l *Ledger) denyStep(event turns.Event) {
	var meant []*openStep
	for i, open := range l.openSteps {
		if open.step.State == domain.StepRunning && open.agent == event.Agent && open.step.Tool == event.Tool {
			meant = append(meant, &l.openSteps[i])
		}
	}
	if len(meant) == 1 {
		l.setState(meant[0], domain.StepFailed)
	}
}

// failSteps fails the running steps that are over.
func (l *Ledger) failSteps(over func(turns.Step) bool) {
	for i := range l.openSteps {
		if open := &l.openSteps[i]; open.step.State == domain.StepRunning && over(open.Step) {
			l.setState(open, domain.StepFailed)
		}
	}
}

func (l *Ledger) setState(open *openStep, state domain.StepState) {
	changed := open.step.State != state
	open.step.State = state
	if r := l.byID[open.Prompt]; r != nil && changed && !open.omitted {
		l.addWork(r, domain.WorkChange{Step: new(open.step)})
	}
}

// fit holds the change of a file to what is left of the prompt's limits.
func (r *record) fit(change domain.WorkChange) domain.WorkChange {
	if change.File == nil {
		return change
	}
	file := *change.File
	file.Path = units.Head(file.Path, maxPathBytes)
	if r.Work.IndexOf(file.Path) < 0 && r.Work != nil && len(r.Work.Files) >= maxChangedFiles {
		return domain.WorkChange{OmittedFiles: 1}
	}
	if room := maxDiffBytes - r.diffBytes; len(change.Diff) > room {
		change.Diff, change.DiffCut = strings.Clone(change.Diff[:strings.LastIndexByte(change.Diff[:room], '\n')+1]), true
	}
	r.diffBytes += len(change.Diff)
	change.File = &file
	return change
}

func (l *Ledger) addWork(r *record, change domain.WorkChange) {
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
