package ports

import (
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
)

// Project is the folder that Claude works in. It must be safe for concurrent use. No method may stall
// a step: past a limit of time or size, it gives up and says so in [changes.Step].
type Project interface {
	// Prepare begins whatever makes WatchAll quick, and does not wait for it.
	Prepare()
	// WatchFile begins to watch the file that a path leads to. The path may be absolute.
	WatchFile(path string) Watch
	// WatchAll begins to watch all the files that git does not ignore.
	WatchAll() Watch
	// Peek returns a change that has only its Path, Hidden and Before, for the file that a path leads to.
	Peek(path string) changes.Change
	// Read returns the file at a path from the project's folder, and follows no link. If there is none because
	// something is in the way, obstacle is that thing's path: a folder at path, or a file or link in place of a folder.
	Read(path string) (state changes.State, obstacle string, err error)
	// Write replaces such a file in one step, or removes it if the state does not exist. It then also removes
	// the folders that this leaves empty, up to newFolder if that is set. It writes nothing through a link.
	// madeFolder is the highest folder that it had to make.
	Write(path string, state changes.State, newFolder string) (madeFolder string, err error)
}

// Watch sees what one step changes.
type Watch interface {
	// Follow says that the step waits at a dialog, so that what the user changes meanwhile must be told from the step's own.
	Follow()
	// End returns the changes from a time on, and ends the watch. It is called once.
	End(began time.Time) changes.Step
}

// Copies keeps what undo needs, unmasked, for the owner alone. It must be safe for concurrent use.
type Copies interface {
	// Save stores one of a prompt's copies whole, or not at all. A name is a plain file name.
	// With durable, the copy outlasts a loss of power once Save returns.
	Save(promptID, name string, content []byte, durable bool) error
	// Read returns a copy, or an error that is [io/fs.ErrNotExist].
	Read(promptID, name string) ([]byte, error)
	// Remove deletes a prompt's copies, but for those that are named.
	Remove(promptID string, keep ...string)
	// Usage lists the prompts that have copies, with the latest to have saved one first.
	Usage() []changes.Usage
}
