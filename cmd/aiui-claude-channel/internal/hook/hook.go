// Package hook passes a Claude Code hook event on to the live servers.
package hook

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/discover"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/hookinput"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	// A suspended server of another project must not slow every prompt in this one.
	elsewhereTimeout = 50 * time.Millisecond
	// maxMessageBytes is just over the longest reply that a server keeps. It then says why there is no answer.
	maxMessageBytes = 4<<20 + 1
)

// Report tells every live server of an event, since only a server knows which
// prompts are its own. Failures are dropped: a hook has nobody to tell.
func Report(ctx context.Context, registry ports.Registry, data []byte) {
	input, _ := hookinput.Parse(data) // what does not parse names no event
	event, used := input.Event()
	if !used {
		return
	}
	event.Message = event.Message[:min(len(event.Message), maxMessageBytes)]
	entries, _ := registry.List()
	var reports sync.WaitGroup
	for _, entry := range entries {
		reports.Go(func() {
			probing := ctx
			if !discover.Contains(entry.CWD, input.Field("cwd")) && !discover.Contains(entry.CWD, os.Getenv("CLAUDE_PROJECT_DIR")) {
				var cancel context.CancelFunc
				probing, cancel = context.WithTimeout(ctx, elsewhereTimeout)
				defer cancel()
			}
			if confirmed, _ := discover.Probe(probing, entry); confirmed {
				event := event
				event.FromHost = entry.PPID == os.Getppid()
				_ = discover.Client(entry).Hook(ctx, event)
			}
		})
	}
	reports.Wait()
}
