package domain

import (
	"errors"
	"fmt"
)

// The kinds of refusal, for [errors.Is]. A refusal of none of these kinds means
// that the sender's input was wrong.
var (
	// ErrLimit marks input that is past a limit. The message names the limit.
	ErrLimit = errors.New("over the limit")
	// ErrUnavailable marks a prompt that was not delivered and may be sent again.
	ErrUnavailable = errors.New("the prompt was not delivered")
	// ErrPending marks a prompt whose write began and has not finished.
	// It cannot be withdrawn, so it must not be sent again.
	ErrPending = errors.New("the prompt is pending")
	// ErrStorage marks an attachment that could not be stored.
	ErrStorage = errors.New("the attachment was not stored")
	// ErrEmptyPrompt marks a prompt with neither text nor files.
	ErrEmptyPrompt = errors.New("the prompt has no text")
	// ErrUnknownPrompt marks an id that was never issued or is no longer kept.
	ErrUnknownPrompt = errors.New("no such prompt")
	// ErrNotYours marks a page's request about another sender's prompt.
	ErrNotYours = errors.New("a page may do this only for the prompts of its own origin")
	// ErrOver marks a verdict on a request, or a stop of a prompt, that came too late.
	ErrOver = errors.New("it is over")
	// ErrNotNow marks a request that the session's present state does not allow.
	ErrNotNow = errors.New("it cannot be done now")
	// ErrKeyReused refuses a prompt whose idempotency key this run knows with other content.
	ErrKeyReused = errors.New("the idempotency key was used for other words or files")
	// ErrOnlyPartly marks an undo that would not take everything back, and that was not asked to do a part.
	ErrOnlyPartly = errors.New("it can be undone only in part")
	// ErrStopping marks a wait that ended because the server is stopping.
	ErrStopping = errors.New("the server is shutting down")
	// ErrNoTranscript marks a recording whose speech was not recognised.
	ErrNoTranscript = errors.New("there is no transcript")
)

// overLimit returns an [ErrLimit] whose message goes on to name the limit.
func overLimit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...))
}

// retryable reports whether a prompt failed only because the host was not ready for it, so
// that calling [Draft.Send] again may succeed.
func retryable(err error) bool {
	return errors.Is(err, ErrUnavailable) || errors.Is(err, ErrPending)
}
