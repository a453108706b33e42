// Package changes describes what Claude's steps did to files: as a diff to read, and as a list from which that can be undone.
package changes

import (
	"crypto/sha256"
	"fmt"
)

const (
	// MaxFileBytes is the largest file whose content is read.
	MaxFileBytes = 8 << 20
	// MaxFiles is the most files that are listed for one prompt, or for one step.
	MaxFiles = 500
)

// Why a list of changes may be short, worded for the sender.
const (
	OutsideWorktree = "a command ran outside a git worktree, where its changes cannot be seen"
	InBackground    = "a command ran in the background"
	NeverEnded      = "the end of a step was never reported"
	Joined          = "something else joined the turn, and the steps after that are not this prompt's"
	TooMuch         = "more changed than can be listed"
	TooSlow         = "looking at the files took too long"
)

// State is a file at one moment. The zero value is one that does not exist.
type State struct {
	// Digest is that of the content. For a file over [MaxFileBytes] it is made of its size and time.
	Digest string `json:"digest,omitzero"`
	// Mode has the permission bits. A link has none, and its content is its target.
	Mode uint32 `json:"mode,omitzero"`
	Link bool   `json:"link,omitzero"`
	// Content is nil if it is not known.
	Content []byte `json:"-"`
}

// File returns the state of a plain file.
func File(content []byte, mode uint32) State {
	if content == nil {
		content = []byte{}
	}
	return State{Digest: fmt.Sprintf("%x", sha256.Sum256(content)), Mode: mode, Content: content}
}

// Exists reports whether there is a file.
func (s State) Exists() bool { return s.Digest != "" }

// IsKnown reports whether the state could be written back.
func (s State) IsKnown() bool { return !s.Exists() || s.Content != nil }

// Same compares all but the content, for which the digest stands.
func (s State) Same(other State) bool {
	return s.Digest == other.Digest && s.Mode == other.Mode && s.Link == other.Link
}

// Change is what one step did to one file.
type Change struct {
	// Path is from the project's folder, with forward slashes. It is absolute for a file outside.
	Path string
	// Hidden is set for a file outside the project, and for one of credentials. Its states have no content.
	Hidden        bool
	Before, After State
	// NewFolder is the highest of the file's folders that the step made, if it made one.
	NewFolder string
}

// Step is all that one step did.
type Step struct {
	Changes []Change
	// Prefix leads from the top of the git worktree to the project, and is empty or ends in a slash.
	Prefix string
	// Incomplete says why there may be more changes.
	Incomplete string
	// MovedHead is set if HEAD, the branch or the stash changed.
	MovedHead bool
}
