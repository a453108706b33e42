// Package ports declares what the channel needs from the world. Each interface
// has a real adapter and a fake in adapters/fake, held to one contract test.
package ports

import (
	"context"
	"io"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// PromptSink takes prompts to the host. It must be safe for concurrent use.
type PromptSink interface {
	// SendPrompt returns nil once the host has the whole prompt, and must return
	// when ctx ends. A [*PendingError] means that the prompt may still arrive;
	// any other error means that it never will.
	SendPrompt(ctx context.Context, prompt domain.Prompt) error
}

// SinkFunc makes a function a [PromptSink].
type SinkFunc func(ctx context.Context, prompt domain.Prompt) error

// SendPrompt calls f.
func (f SinkFunc) SendPrompt(ctx context.Context, prompt domain.Prompt) error { return f(ctx, prompt) }

// PendingError is a sink's answer when its context ended after the write had begun.
type PendingError struct {
	// Done gets the write's outcome, once.
	Done <-chan error
}

func (*PendingError) Error() string { return "the write has begun and has not finished" }

// Conn is one client's connection: messages in, text messages out.
type Conn interface {
	// Receive blocks until the next message begins. The message must be read to
	// its end before the next call; one that was cut short ends in an error other
	// than io.EOF. Receive fails once either side has closed.
	Receive() (message io.Reader, binary bool, err error)
	// Send queues a text message without blocking, and may be called from any
	// goroutine. It keeps message, which must not change. A peer with 32 MiB
	// queued is disconnected.
	Send(message []byte) error
	// Close ends the connection after what is queued, with a websocket close
	// code. It does not block, and only the first call counts.
	Close(code int, reason string)
}

// Registry is where servers advertise themselves. It must be safe for concurrent use.
type Registry interface {
	// Add writes a server's entry, replacing any with the same pid.
	Add(domain.ServerInfo) error
	// Remove deletes an entry. A missing one is no error.
	Remove(pid int) error
	// List returns the entries that can be read, by pid. Their servers may be dead.
	List() ([]domain.ServerInfo, error)
}

// AttachmentStore keeps files where the model can read them. It must be safe for concurrent use.
type AttachmentStore interface {
	// Create begins a file, which does not appear until it is committed.
	Create() (Upload, error)
	// Read opens the file at a path that [Upload.Commit] returned.
	Read(path string) (io.ReadSeekCloser, error)
	// MarkProvisional says that a committed file is in no prompt yet. If the process is
	// killed before unmark is called, the store must remove the file when it is next opened.
	MarkProvisional(path string) (unmark func())
	// Remove deletes the files at paths that [Upload.Commit] returned, in this run or any other. One
	// that its upload has yet to release goes when it is released, or when that run ends.
	Remove(paths []string) error
}

// Upload is one file on its way into an [AttachmentStore]. It is not safe for concurrent use.
type Upload interface {
	// Write appends. After an error the upload can only be discarded.
	io.Writer
	// ReadAt reads back what was written, until Commit.
	io.ReaderAt
	// Commit makes the whole file appear, under a name that the store chooses
	// and that ends in extension, and returns its absolute path.
	Commit(extension string) (path string, err error)
	// Release says that the model no longer needs the committed file, so that the store may remove it. It may be called again.
	Release()
	// Discard removes the file, committed or not. It may be called again.
	Discard()
}

// History keeps a project's conversation, and its idempotency keys, across runs
// of the server. Several servers may share one. It must be safe for concurrent use.
type History interface {
	// Append stores events, in order. A prompt's first event has its Prompt set; the
	// others change it as [domain.HistoryEntry.Apply] does, and are ignored if it is not there.
	// After an error the next call begins with the same events, none of which may then be stored twice.
	Append(events []domain.PromptEvent) error
	// List returns the entries that the query selects, newest first. Like Find, it gives
	// an entry whose run has ended as [domain.HistoryEntry.AfterRunEnded] does.
	List(domain.HistoryQuery) ([]domain.HistoryEntry, error)
	// Find returns one entry, or an error that wraps [domain.ErrUnknownPrompt].
	Find(id string) (domain.HistoryEntry, error)
	// Diffs returns each file's diff, as [domain.WorkChange.AddDiff] makes it of an entry's events.
	Diffs(id string) (hunksByPath map[string]string, err error)

	// SaveIdempotencyKey records a use of an idempotency key's digest, which is 32 hexadecimal digits.
	// The record must outlast the process once it returns, and last for a day.
	SaveIdempotencyKey(digest string, use domain.IdempotencyKeyUse) error
	// FindIdempotencyKey returns the latest use of a digest, which is zero if there is none.
	FindIdempotencyKey(digest string) (domain.IdempotencyKeyUse, error)
	// LockIdempotencyKeys makes its other callers wait, in any process, until unlock is called.
	// Finding that a key is free and saving it can then be one step.
	LockIdempotencyKeys(ctx context.Context) (unlock func(), err error)

	// IsRunning reports whether a run of a server goes on. A run begins with the first
	// entry or key that names it as Instance, and ends at EndRun or with its process.
	IsRunning(instance string) bool
	EndRun(instance string)

	// Copies returns the store for undo. It is parted and cleared as the entries are.
	Copies() Copies
	// Private returns the history as a private server uses it. That reads and clears all that this
	// one does, but what it writes is hidden from this one. A wrapper must also wrap the result.
	Private() History
	// Clear deletes all entries, keys and copies, and returns what [domain.HistoryEntry.Paths] gave for them.
	Clear() (paths []string, err error)
}
