package fake

import (
	"maps"
	"slices"
	"sync"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

// Registry is a [ports.Registry] in memory. The zero value is ready to use.
type Registry struct {
	mu      sync.Mutex
	entries map[int]domain.ServerInfo
}

var _ ports.Registry = (*Registry)(nil)

// Add implements [ports.Registry].
func (r *Registry) Add(info domain.ServerInfo) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.entries == nil {
		r.entries = map[int]domain.ServerInfo{}
	}
	r.entries[info.PID] = info
	return nil
}

// Remove implements [ports.Registry].
func (r *Registry) Remove(pid int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.entries, pid)
	return nil
}

// List implements [ports.Registry].
func (r *Registry) List() (entries []domain.ServerInfo, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pid := range slices.Sorted(maps.Keys(r.entries)) {
		entries = append(entries, r.entries[pid])
	}
	return entries, nil
}
