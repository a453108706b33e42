package destination

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/account"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const probeTimeout = 2 * time.Second

// LiveServers returns the user's servers that answer with their own pid, oldest
// first, and prunes entries whose port is closed or belongs to something else.
func LiveServers(ctx context.Context) ([]domain.ServerInfo, error) {
	cache, err := registry.CacheDir()
	if err != nil {
		return nil, err
	}
	return liveIn(ctx, registry.New(cache))
}

func liveIn(ctx context.Context, files ports.Registry) ([]domain.ServerInfo, error) {
	entries, err := files.List()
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
			confirmed, dead := probe(ctx, entry)
			mu.Lock()
			defer mu.Unlock()
			if confirmed {
				live = append(live, entry)
			} else if dead {
				_ = files.Remove(entry.PID) // it is skipped either way
			}
		})
	}
	probes.Wait()
	slices.SortFunc(live, func(a, b domain.ServerInfo) int { return strings.Compare(a.StartedAt, b.StartedAt) })
	return live, nil
}

// probe asks an entry's port for its pid. The entry is dead if the port is closed, or
// something else answers. A server that is suspended, busy or another account's is neither confirmed nor dead.
func probe(ctx context.Context, entry domain.ServerInfo) (confirmed, dead bool) {
	// A private server may run under any account, since it proves itself by the key.
	if !entry.Private && account.OtherListens(netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), uint16(entry.Port))) {
		return false, false
	}
	health, err := client.New(URL(entry)).Health(ctx) // a server with another key is alive too
	if err == nil {
		confirmed = health.PID == entry.PID && (health.Private || !entry.Private)
		return confirmed, !confirmed
	}
	refusal, refused := errors.AsType[*client.Refusal](err)
	if refused {
		return false, !refusal.Retry
	}
	return false, errors.Is(err, errPortClosed)
}
