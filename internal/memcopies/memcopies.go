// Package memcopies keeps the copies for undo in memory, for a server with no history and for the fake history.
package memcopies

import (
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/changes"
)

// Store is a ports.Copies. The zero value is ready to use.
type Store struct {
	mu      sync.Mutex
	prompts []*prompt // the latest first
}

type prompt struct {
	id     string
	byName map[string][]byte
}

func (s *Store) indexOf(promptID string) int {
	return slices.IndexFunc(s.prompts, func(p *prompt) bool { return p.id == promptID })
}

// Save keeps content, which must not change.
func (s *Store) Save(promptID, name string, content []byte, _ bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	latest := &prompt{promptID, map[string][]byte{}}
	if i := s.indexOf(promptID); i >= 0 {
		latest = s.prompts[i]
		s.prompts = slices.Delete(s.prompts, i, i+1)
	}
	latest.byName[name] = content
	s.prompts = slices.Insert(s.prompts, 0, latest)
	return nil
}

// Read returns a copy, which must not be changed.
func (s *Store) Read(promptID, name string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.indexOf(promptID); i >= 0 {
		if content, found := s.prompts[i].byName[name]; found {
			return content, nil
		}
	}
	return nil, fs.ErrNotExist
}

// Remove deletes a prompt's copies, but for those that are named.
func (s *Store) Remove(promptID string, keep ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.indexOf(promptID); i >= 0 {
		maps.DeleteFunc(s.prompts[i].byName, func(name string, _ []byte) bool { return !slices.Contains(keep, name) })
	}
	s.prompts = slices.DeleteFunc(s.prompts, func(p *prompt) bool { return len(p.byName) == 0 })
}

// Usage lists the prompts, the latest first.
func (s *Store) Usage() (usage []changes.Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.prompts {
		each := changes.Usage{PromptID: p.id}
		for _, content := range p.byName {
			each.Bytes += int64(len(content))
		}
		usage = append(usage, each)
	}
	return usage
}

// Clear deletes all copies.
func (s *Store) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.prompts = nil
}
