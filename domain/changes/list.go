package changes

import (
	"fmt"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// List is a prompt's changes, as undo needs them. It is stored as JSON, beside the copies that it names by their digests.
type List struct {
	Files []*Entry `json:"files"`
	// MovedHead is set if HEAD, the branch or the stash changed during a step.
	MovedHead bool  `json:"movedHead,omitzero"`
	Phase     Phase `json:"phase,omitzero"`
	// Untold is set from an undo or a redo until the model has heard of it.
	Untold bool `json:"untold,omitzero"`
}

// Phase says which of their two states a list's files are in.
type Phase string

// The phases. A list is left Midway by an undo or a redo that was cut off.
const (
	Standing Phase = ""
	Midway   Phase = "midway"
	Undone   Phase = "undone"
)

// Entry is a prompt's change to one file: from before its first step on it to after its last.
type Entry struct {
	Path   string `json:"path"`
	Before State  `json:"before"`
	After  State  `json:"after"`
	// NewFolder is the highest folder that came with the file, and goes when the file is removed again.
	NewFolder string `json:"newFolder,omitzero"`
	// Disturbed is set if something else changed the file between two of the steps.
	Disturbed bool `json:"disturbed,omitzero"`

	// NotKept is set if undo must leave the file. Such an entry is not stored.
	NotKept   bool `json:"-"`
	Hidden    bool `json:"-"`
	ByCommand bool `json:"-"`
	// firstSeen and lastSeen are when Before and After were read.
	firstSeen, lastSeen time.Time
}

// IsChanged reports whether the file ends otherwise than it began.
func (e *Entry) IsChanged() bool { return !e.Before.Same(e.After) }

// Add takes a change that a step made between two times. Steps may overlap, and then both report the same change.
// It returns the file's entry, whose states keep no content, or nil if there is no news. A file that is as it began leaves the list.
func (l *List) Add(change Change, began, ended time.Time) *Entry {
	change.Before.Content, change.After.Content = nil, nil
	i := slices.IndexFunc(l.Files, func(e *Entry) bool { return e.Path == change.Path })
	if i < 0 {
		i, l.Files = len(l.Files), append(l.Files, &Entry{Path: change.Path, firstSeen: ended.Add(1)})
	}
	e := l.Files[i]
	before, after := e.Before, e.After
	switch {
	case began.Before(e.firstSeen):
		e.Before, e.NewFolder, e.firstSeen = change.Before, change.NewFolder, began
	case began.After(e.lastSeen) && !change.Before.Same(e.After):
		e.Disturbed = true
	}
	e.After, e.lastSeen, e.Hidden = change.After, ended, e.Hidden || change.Hidden
	if !e.IsChanged() {
		l.Files = slices.Delete(l.Files, i, i+1)
	}
	if e.Before.Same(before) && e.After.Same(after) {
		return nil
	}
	return e
}

// HasRoomFor reports whether [List.Add] may be given a change of that file.
func (l *List) HasRoomFor(path string) bool {
	return len(l.Files) < MaxFiles || slices.ContainsFunc(l.Files, func(e *Entry) bool { return e.Path == path })
}

// Undoable returns the list with only the files that undo would put back.
func (l *List) Undoable() List {
	undoable := *l
	undoable.Files = slices.DeleteFunc(slices.Clone(l.Files), func(e *Entry) bool { return e.NotKept })
	return undoable
}

// Usage is how much is kept for the undo of one prompt.
type Usage struct {
	PromptID string
	Bytes    int64
}

// Digests names the copies that an undo needs.
func (l *List) Digests() (digests []string) {
	for _, e := range l.Undoable().Files {
		digests = append(digests, e.Before.Digest)
	}
	return digests
}

// Describe returns the entry as a prompt's work lists it, but for what only its diff tells.
func (e *Entry) Describe() domain.ChangedFile {
	file := domain.ChangedFile{
		Path: e.Path, Hidden: e.Hidden, Created: !e.Before.Exists(), Deleted: !e.After.Exists(), ByCommand: e.ByCommand, NotKept: e.NotKept,
	}
	if e.Before.Mode != 0 && e.After.Mode != 0 && e.Before.Mode != e.After.Mode {
		file.Mode = fmt.Sprintf("%03o → %03o", e.Before.Mode, e.After.Mode)
	}
	return file
}
