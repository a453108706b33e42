// Package discover finds the live servers in the registry, and picks the one that a command means.
package discover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const probeTimeout = 2 * time.Second

// Live returns the servers that answer with their own pid, oldest first, and
// prunes entries whose port is closed or belongs to something else.
func Live(ctx context.Context, registry ports.Registry) ([]domain.ServerInfo, error) {
	entries, err := registry.List()
	if err != nil {
		return nil, fmt.Errorf("reading the registry: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	live := make([]domain.ServerInfo, 0, len(entries))
	var mu sync.Mutex
	var probes sync.WaitGroup
	for _, entry := range entries {
		probes.Go(func() {
			confirmed, dead := Probe(ctx, entry)
			mu.Lock()
			defer mu.Unlock()
			if confirmed {
				live = append(live, entry)
			} else if dead {
				_ = registry.Remove(entry.PID) // it is skipped either way
			}
		})
	}
	probes.Wait()
	slices.SortFunc(live, func(a, b domain.ServerInfo) int { return strings.Compare(a.StartedAt, b.StartedAt) })
	return live, nil
}

// Probe asks an entry's port for its pid. The entry is dead if the port is closed, or
// something else answers. A server that is suspended or busy is neither confirmed nor dead.
func Probe(ctx context.Context, entry domain.ServerInfo) (confirmed, dead bool) {
	health, err := client.New(URL(entry)).Health(ctx) // a server with another key is alive too
	if err == nil {
		return health.PID == entry.PID, health.PID != entry.PID
	}
	refusal, refused := errors.AsType[*client.Refusal](err)
	if refused {
		return false, !refusal.Retry
	}
	return false, errors.Is(err, errPortClosed)
}
