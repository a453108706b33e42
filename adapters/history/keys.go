package history

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	keysFolder = "keys"
	keySuffix  = ".v1"
)

// keyRecord is one line of a key file.
type keyRecord struct {
	Digest string        `json:"key"`
	ID     string        `json:"id"`
	At     time.Time     `json:"at"`
	Status domain.Status `json:"status"`
}

// keyFile spreads a day's keys over 256 files, so that a look-up reads little however many there are.
func (s *Store) keyFile(digest string, day time.Time) string {
	return filepath.Join(s.dir, keysFolder, fmt.Sprintf("%s.%.2s%s", dayOf(day), digest, keySuffix))
}

// SaveKey implements [ports.History].
func (s *Store) SaveKey(digest string, use domain.KeyUse) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pruneIfDue(false)
	line := encode(keyRecord{digest, use.PromptID, use.At.UTC(), use.Status})
	return appendTo(s.keyFile(digest, time.Now()), append([]byte{'\n'}, line...))
}

// FindKey implements [ports.History].
func (s *Store) FindKey(digest string) (domain.KeyUse, error) {
	now := time.Now()
	for _, day := range []time.Time{now, now.Add(-24 * time.Hour)} {
		lines, err := os.ReadFile(s.keyFile(digest, day))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return domain.KeyUse{}, err
		}
		for _, line := range slices.Backward(bytes.Split(lines, []byte{'\n'})) {
			var r keyRecord
			if bytes.Contains(line, []byte(digest)) && json.Unmarshal(line, &r) == nil && r.Digest == digest {
				return domain.KeyUse{PromptID: r.ID, At: r.At, Status: r.Status}, nil
			}
		}
	}
	return domain.KeyUse{}, nil
}
