package domain

import "slices"

// Work is what Claude has done for a prompt. It never holds a command line or a tool's output, and must not be changed.
type Work struct {
	Steps []Step `json:"steps"`
	// Files has each changed file once, in the order of first change.
	Files []ChangedFile `json:"files"`
	// RanCommands means that a command may have changed files which are not listed.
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
	// Added and Removed count lines. They are nil if the host gave no patch.
	Added   *int `json:"added,omitzero"`
	Removed *int `json:"removed,omitzero"`
	// Hidden means that no content is kept, since the file lies outside the project or is named like a secret.
	Hidden bool `json:"hidden,omitzero"`
}

// WorkChange is one addition to a prompt's [Work].
type WorkChange struct {
	// Step is new, or replaces the one with its index.
	Step        *Step `json:"step,omitzero"`
	OmittedStep bool  `json:"omittedStep,omitzero"`
	RanCommand  bool  `json:"ranCommand,omitzero"`

	// File is one change of a file, and Diff has its hunks. No [Work] holds those.
	File         *ChangedFile `json:"file,omitzero"`
	Diff         string       `json:"-"`
	DiffCut      bool         `json:"diffCut,omitzero"`
	OmittedFiles int          `json:"omittedFiles,omitzero"`
}

// With returns the work as it is after a change, and leaves w as it was. w may be nil.
func (w *Work) With(change WorkChange) *Work {
	var next Work
	if w != nil {
		next = *w
	}
	next.RanCommands, next.DiffCut = next.RanCommands || change.RanCommand, next.DiffCut || change.DiffCut
	next.OmittedFiles += change.OmittedFiles
	if change.OmittedStep {
		next.OmittedSteps++
	}
	if step := change.Step; step != nil {
		next.Steps = replaced(next.Steps, slices.IndexFunc(next.Steps, func(s Step) bool { return s.Index == step.Index }), *step)
	}
	if change.File != nil {
		file, i := *change.File, w.IndexOf(change.File.Path)
		if i >= 0 {
			earlier := next.Files[i]
			file.Added, file.Removed, file.Hidden = sum(earlier.Added, file.Added), sum(earlier.Removed, file.Removed), earlier.Hidden || file.Hidden
		}
		next.Files = replaced(next.Files, i, file)
	}
	return &next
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
