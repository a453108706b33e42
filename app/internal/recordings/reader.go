package recordings

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/waitgroup"
)

// ErrNoRecogniser says how to get one.
var ErrNoRecogniser = errors.New("no speech recogniser is set up: run `aiui-claude-channel voice`, or start the server with --transcribe")

// Reader is the server's one way to the decoder. It is safe for concurrent use.
type Reader struct {
	Options
	life *wiring.Lifetime

	mu       sync.Mutex
	stopping bool
	calls    sync.WaitGroup // grows only under mu, and not once stopping is set
}

// CanTranscribe reports whether a recogniser is set just now.
func (r *Reader) CanTranscribe() bool { return r.Decoder != nil && r.Decoder.CanTranscribe() }

// Transcribe returns what is said in a stored file, or nothing if it is silent.
func (r *Reader) Transcribe(ctx context.Context, path string) (string, error) {
	if !r.CanTranscribe() {
		return "", ErrNoRecogniser
	}
	ctx, done := r.begin(ctx, path)
	defer done()
	return r.transcribe(ctx, path)
}

func (r *Reader) transcribe(ctx context.Context, path string) (text string, err error) {
	defer r.recoverInto(&err)
	ctx, cancel := withTimeLimit(ctx, r.Decoder.MaxTranscribeTime())
	defer cancel()
	began := time.Now()
	text, err = r.Decoder.Transcribe(ctx, path)
	if err != nil {
		r.Log.Warn("a recording was not transcribed", zap.Error(err))
		return "", err
	}
	r.Log.Info("recording transcribed", zap.Int("bytes", len(text)), zap.Duration("took", time.Since(began)))
	return strings.TrimSpace(strings.ToValidUTF8(text, "\ufffd")), nil
}

func withTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	// %.0w wraps an error, and shows none of its words.
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("it was not done in %.0f s%.0w", limit.Seconds(), context.DeadlineExceeded))
}

// recoverInto is deferred, so that a panic in an embedder's decoder fails only that call.
func (r *Reader) recoverInto(err *error) {
	if cause := recover(); cause != nil {
		r.Log.Error("the media decoder panicked", zap.Any("cause", cause), zap.Stack("stack"))
		*err = fmt.Errorf("the media decoder panicked: %v", cause)
	}
}

// begin returns the context for calls to the decoder, which also ends with the server.
// The files at paths are in no prompt yet, so they must not outlast a server that is killed before done.
func (r *Reader) begin(ctx context.Context, paths ...string) (_ context.Context, done func()) {
	var unmarks []func()
	for _, path := range paths {
		unmarks = append(unmarks, r.Store.MarkProvisional(path))
	}
	ctx, release := r.life.Bound(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	counted := !r.stopping
	if counted {
		r.calls.Add(1)
	}
	return ctx, func() {
		release()
		for _, unmark := range unmarks {
			unmark()
		}
		if counted {
			r.calls.Done()
		}
	}
}

func (r *Reader) waitForCalls(ctx context.Context) {
	r.mu.Lock()
	r.stopping = true
	r.mu.Unlock()
	waitgroup.Wait(ctx, &r.calls)
}
