package domain

import (
	"slices"
	"strings"
	"time"
)

// Work is what Claude has done for a prompt. It never holds a command line or a tool's output, and must not be changed.
type Work struct {
	Steps []Step `json:"steps"`
	// Files has each changed file once, in the order of first change.
	Files []ChangedFile `json:"files"`
	// Answers are those that Claude got to its questions, from anyone.
	Answers []Answer `json:"answers,omitempty"`
	// Incomplete, if set, says why Files may lack some.
	Incomplete string `json:"incomplete,omitzero"`
	// Undone is set while the changes are taken back.
	Undone   bool      `json:"undone,omitzero"`
	UndoneAt time.Time `json:"undoneAt,omitzero"`
	// RanCommands is set if a step was a command. What that did to ignored files, submodules and commits is not listed.
	RanCommands bool `json:"ranCommands,omitzero"`
	// OmittedSteps and OmittedFiles count the steps, and the changes of further files, that were left out.
	OmittedSteps int  `json:"omittedSteps,omitzero"`
	OmittedFiles int  `json:"omittedFiles,omitzero"`
	DiffCut      bool `json:"diffCut,omitzero"`
}

// StepState is how far a [Step] has got.
type StepState string

// The states. A step that still runs when its agent's turn ends has failed.
const (
	StepRunning StepState = "running"
	StepDone    StepState = "done"
	StepFailed  StepState = "failed"
	StepDenied  StepState = "denied"
)

// Step is one use of a tool.
type Step struct {
	Index int    `json:"index"`
	Tool  string `json:"tool"`
	// Summary is a file's path, or a command's description or program.
	Summary string    `json:"summary,omitzero"`
	State   StepState `json:"state"`
}

// ChangedFile is a file that a step changed.
type ChangedFile struct {
	// Path is relative to the project, unless it lies outside.
	Path string `json:"path"`
	// Added and Removed count lines. They are nil if the lines were not compared.
	Added   *int `json:"added,omitzero"`
	Removed *int `json:"removed,omitzero"`
	// Hidden means that no content is kept, since the file lies outside the project or holds credentials.
	Hidden bool `json:"hidden,omitzero"`
	// Created and Deleted say that the file was not there before, or is not there now.
	Created bool `json:"created,omitzero"`
	Deleted bool `json:"deleted,omitzero"`
	Binary  bool `json:"binary,omitzero"`
	// Mode is set if the file's permissions changed, as in "644 → 755".
	Mode string `json:"mode,omitzero"`
	// ByCommand means that it changed while a command ran, when the user may have saved it too.
	ByCommand bool `json:"byCommand,omitzero"`
	// NotKept means that undo leaves the file as it is, since there is no copy of it.
	NotKept bool `json:"notKept,omitzero"`
}

// WorkChange is one addition to a prompt's [Work].
type WorkChange struct {
	// Step is new, or replaces the one with its index. With OmittedStep, it takes the place of the last.
	Step        *Step `json:"step,omitzero"`
	OmittedStep bool  `json:"omittedStep,omitzero"`
	// Command marks a step that is a command. UnwatchedCommand, which only a history holds, is one around which no file was read.
	Command          bool `json:"command,omitzero"`
	UnwatchedCommand bool `json:"ranCommand,omitzero"`

	// File is a change of a file, and Diff has its text, which no [Work] holds.
	File *ChangedFile `json:"file,omitzero"`
	Diff string       `json:"-"`
	// Whole says that File and Diff replace the file's earlier ones. A history may also hold changes that add to those.
	Whole bool `json:"whole,omitzero"`
	// Unchanged takes File off the list, since it is as it began.
	Unchanged bool     `json:"unchanged,omitzero"`
	Answers   []Answer `json:"answers,omitempty"`
	// Incomplete adds a reason.
	Incomplete string `json:"incomplete,omitzero"`
	// UndoneAt is the time of an undo, or zero for a redo.
	UndoneAt     *time.Time `json:"undoneAt,omitempty"`
	DiffCut      bool       `json:"diffCut,omitzero"`
	OmittedFiles int        `json:"omittedFiles,omitzero"`
}

// With returns the work as it is after a change, and leaves w as it was. w may be nil.
func (w *Work) With(change WorkChange) *Work {
	var next Work
	if w != nil {
		next = *w
	}
	next.RanCommands, next.DiffCut = next.RanCommands || change.Command || change.UnwatchedCommand, next.DiffCut || change.DiffCut
	next.Answers = append(slices.Clip(next.Answers), change.Answers...)
	next.OmittedFiles += change.OmittedFiles
	if change.OmittedStep {
		next.OmittedSteps++
	}
	if change.OmittedStep && change.Step != nil && len(next.Steps) > 0 {
		next.Steps = next.Steps[:len(next.Steps)-1]
	}
	if change.UnwatchedCommand {
		change.Incomplete = "a command ran whose changes were not recorded"
	}
	if !strings.Contains(next.Incomplete, change.Incomplete) {
		next.Incomplete = strings.TrimPrefix(next.Incomplete+"; "+change.Incomplete, "; ")
	}
	if change.UndoneAt != nil {
		next.Undone, next.UndoneAt = !change.UndoneAt.IsZero(), *change.UndoneAt
	}
	if step := change.Step; step != nil {
		next.Steps = replaced(next.Steps, slices.IndexFunc(next.Steps, func(s Step) bool { return s.Index == step.Index }), *step)
	}
	if change.File != nil {
		file, i := *change.File, w.IndexOf(change.File.Path)
		if i >= 0 && !change.Whole {
			earlier := next.Files[i]
			file.Added, file.Removed, file.Hidden = sum(earlier.Added, file.Added), sum(earlier.Removed, file.Removed), earlier.Hidden || file.Hidden
		}
		next.Files = replaced(next.Files, i, file)
		if change.Unchanged {
			next.Files = slices.DeleteFunc(next.Files, func(each ChangedFile) bool { return each.Path == file.Path })
		}
	}
	return &next
}

// AddDiff returns a file's diff as it is after a change.
func (c WorkChange) AddDiff(earlier string) string {
	if c.Whole {
		return c.Diff
	}
	return earlier + c.Diff
}

// UndoResult is what an undo or a redo did.
type UndoResult struct {
	// Files were put back. Left are the listed ones that stay as they were, since there is no copy of them.
	Files []string `json:"files"`
	Left  []string `json:"left,omitempty"`
}

// Size estimates the bytes that the work takes. w may be nil.
func (w *Work) Size() (size int) {
	const overhead = 64
	if w == nil {
		return 0
	}
	for _, step := range w.Steps {
		size += overhead + len(step.Tool) + len(step.Summary)
	}
	for _, each := range w.Answers {
		size += overhead + len(each.Question) + len(each.Answer)
	}
	for _, file := range w.Files {
		size += overhead + len(file.Path)
	}
	return size
}

// IndexOf returns the index of a changed file, or -1. w may be nil.
func (w *Work) IndexOf(path string) int {
	if w == nil {
		return -1
	}
	return slices.IndexFunc(w.Files, func(file ChangedFile) bool { return file.Path == path })
}

// replaced returns a copy of list with item at index, or at its end if index is negative.
func replaced[Item any](list []Item, index int, item Item) []Item {
	if index < 0 {
		return append(slices.Clip(list), item)
	}
	list = slices.Clone(list)
	list[index] = item
	return list
}

// sum is unknown if either count is.
func sum(a, b *int) *int {
	if a == nil || b == nil {
		return nil
	}
	return new(*a + *b)
}
