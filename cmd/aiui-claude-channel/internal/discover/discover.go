// Package discover finds the live servers in the registry, and picks the one that a command means.
package discover

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const probeTimeout = 2 * time.Second

// URL returns a server's address.
func URL(server domain.ServerInfo) string { return fmt.Sprintf("http://127.0.0.1:%d", server.Port) }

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

// Probe asks an entry's port for its pid. A server that is suspended, busy or out of reach is neither confirmed nor dead.
func Probe(ctx context.Context, entry domain.ServerInfo) (confirmed, dead bool) {
	health, err := client.New(URL(entry)).Health(ctx)
	if err == nil {
		return health.PID == entry.PID, health.PID != entry.PID
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return false, strings.Contains(network.Error(), "refused") // Windows has an error code of its own
	}
	refusal, _ := errors.AsType[*client.Refusal](err)
	return false, refusal != nil && !refusal.Retry
}

// Candidates narrows live servers to those that a command run in dir may mean. One alone is the answer.
func Candidates(live []domain.ServerInfo, tag, dir string) []domain.ServerInfo {
	if tag != "" {
		return slices.DeleteFunc(slices.Clone(live), func(s domain.ServerInfo) bool { return s.Tag != tag })
	}
	if withModel := slices.DeleteFunc(slices.Clone(live), func(s domain.ServerInfo) bool { return s.Kind == "debug" }); len(withModel) > 0 {
		live = withModel
	}
	if nearest := Nearest(live, dir, func(s domain.ServerInfo) string { return s.CWD }); len(nearest) > 0 {
		return nearest
	}
	return live
}

// Nearest returns the items whose folder is the deepest one that contains dir.
func Nearest[T any](items []T, dir string, folderOf func(T) string) (nearest []T) {
	depth := 0
	for _, item := range items {
		switch folder := resolved(folderOf(item)); {
		case !Contains(folder, dir) || len(folder) < depth:
		case len(folder) > depth:
			nearest, depth = []T{item}, len(folder)
		default:
			nearest = append(nearest, item)
		}
	}
	return nearest
}

// Contains reports whether dir is folder or lies under it.
func Contains(folder, dir string) bool {
	relative, err := filepath.Rel(resolved(folder), resolved(dir))
	return err == nil && filepath.IsAbs(folder) && filepath.IsLocal(relative)
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
