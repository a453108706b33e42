package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	keysFolder = "keys"
	keySuffix  = ".v1"
)

// keyRecord is one line of a key file.
type keyRecord struct {
	Digest   string        `json:"key"`
	ID       string        `json:"id"`
	At       time.Time     `json:"at"`
	Status   domain.Status `json:"status"`
	Instance string        `json:"instance,omitzero"`
}

// keyFile spreads a day's keys over 256 files, so that a look-up reads little however many there are.
func keyFile(dir, digest string, day time.Time) string {
	return filepath.Join(dir, keysFolder, fmt.Sprintf("%s.%.2s%s", dayOf(day), digest, keySuffix))
}

// SaveIdempotencyKey implements [ports.History].
func (s *Store) SaveIdempotencyKey(digest string, use domain.IdempotencyKeyUse) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pruneIfDue(false)
	if use.Instance != "" {
		s.runs.hold(use.Instance)
	}
	line := encode(keyRecord{digest, use.PromptID, use.At.UTC(), use.Status, use.Instance})
	_, err := appendTo(keyFile(s.dir, digest, time.Now()), append([]byte{'\n'}, line...))
	return err
}

// FindIdempotencyKey implements [ports.History].
func (s *Store) FindIdempotencyKey(digest string) (latest domain.IdempotencyKeyUse, err error) {
	for _, dir := range slices.Backward(s.folders) {
		use, err := findKey(dir, digest)
		if err != nil {
			return use, err
		}
		if latest.PromptID == "" || use.At.After(latest.At) {
			latest = use
		}
	}
	return latest, nil
}

// LockIdempotencyKeys implements [ports.History].
func (s *Store) LockIdempotencyKeys(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(s.root, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(s.folders[0] + ".lock") // beside the folder, so that a clearing leaves it
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

func findKey(dir, digest string) (domain.IdempotencyKeyUse, error) {
	now := time.Now()
	for _, day := range []time.Time{now, now.Add(-24 * time.Hour)} {
		lines, err := os.ReadFile(keyFile(dir, digest, day))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return domain.IdempotencyKeyUse{}, err
		}
		for _, line := range slices.Backward(bytes.Split(lines, []byte{'\n'})) {
			var r keyRecord
			if bytes.Contains(line, []byte(digest)) && json.Unmarshal(line, &r) == nil && r.Digest == digest {
				return domain.IdempotencyKeyUse{PromptID: r.ID, At: r.At, Status: r.Status, Instance: r.Instance}, nil
			}
		}
	}
	return domain.IdempotencyKeyUse{}, nil
}

// WithoutPrompts returns a history that stores no prompt. It still keeps the digests of idempotency keys, which make a retry safe.
func WithoutPrompts(history ports.History) ports.History { return withoutPrompts{history} }

type withoutPrompts struct{ ports.History }

func (k withoutPrompts) Private() ports.History { return withoutPrompts{k.History.Private()} }

func (withoutPrompts) Append([]domain.PromptEvent) error { return nil }
