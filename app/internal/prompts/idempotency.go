package prompts

import (
	"context"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	// keyLifetime is how long an idempotency key holds across restarts.
	keyLifetime = 24 * time.Hour
	// keyPollInterval is how often a server looks whether another has finished its write.
	keyPollInterval = 5 * time.Millisecond
)

// idempotencyKeys makes idempotency keys hold across restarts, and across the servers of one folder.
type idempotencyKeys struct {
	store    ports.History
	instance string
	log      *zap.Logger
}

// claim stores a key ahead of its prompt's write, so that a crash cannot hide that the write
// began. If the key is in use, it returns that use instead, and waits for a live server's write to end.
func (k idempotencyKeys) claim(ctx context.Context, digest, promptID string) (earlier domain.IdempotencyKeyUse, err error) {
	for {
		earlier, err = k.tryClaim(ctx, digest, promptID)
		if err != nil || earlier.Status != domain.StatusPending || !k.isRunning(earlier.Instance) {
			return earlier, err
		}
		select {
		case <-ctx.Done():
			return earlier, nil
		case <-time.After(keyPollInterval):
		}
	}
}

func (k idempotencyKeys) tryClaim(ctx context.Context, digest, promptID string) (earlier domain.IdempotencyKeyUse, err error) {
	// A history that cannot be locked cannot be written either, and save reports that.
	if unlock, err := k.store.LockIdempotencyKeys(ctx); err == nil {
		defer unlock()
	} else if ctx.Err() != nil {
		return earlier, fmt.Errorf("another server in this folder holds the idempotency keys, and may be suspended: %w", err)
	}
	use, err := k.store.FindIdempotencyKey(digest)
	if err != nil {
		k.log.Warn("the stored idempotency keys cannot be read", zap.Error(err))
	}
	neverArrived := use.Status == domain.StatusNotSent || use.Status == domain.StatusQueued && !k.isRunning(use.Instance)
	if use.PromptID != "" && !neverArrived && time.Since(use.At).Abs() <= keyLifetime {
		return use, nil
	}
	k.save(digest, promptID, domain.StatusPending)
	return domain.IdempotencyKeyUse{}, nil
}

func (k idempotencyKeys) isRunning(instance string) bool {
	return instance == k.instance || instance != "" && k.store.IsRunning(instance)
}

// save does nothing for a prompt that has no digest.
func (k idempotencyKeys) save(digest, promptID string, status domain.Status) {
	if digest == "" {
		return
	}
	if err := k.store.SaveIdempotencyKey(digest, domain.IdempotencyKeyUse{PromptID: promptID, At: time.Now(), Status: status, Instance: k.instance}); err != nil {
		k.log.Warn("the idempotency key was not stored, so it holds only until a restart", zap.String("prompt", promptID), zap.Error(err))
	}
}
