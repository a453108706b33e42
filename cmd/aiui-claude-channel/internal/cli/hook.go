package cli

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/hookinput"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	hookTimeout = 600 * time.Millisecond
	// A suspended server of another project must not slow every prompt in this one.
	elsewhereTimeout = 50 * time.Millisecond
	// maxMessageBytes is just over the longest reply that a server keeps. It then says why there is no answer.
	maxMessageBytes = 4<<20 + 1
)

// hookCommand can neither fail nor print: its output would reach the model, and exit code 2 would block the user's prompt.
func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "hook",
		Short:              "Report an event to the servers; older settings run this",
		Example:            `  echo '{"hook_event_name":"Stop","session_id":"s1"}' | aiui-claude-channel hook`,
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			if asksForHelp(args) {
				return command.Help()
			}
			ctx, done := context.WithTimeout(command.Context(), hookTimeout)
			go func() {
				defer done()
				input, _ := io.ReadAll(io.LimitReader(os.Stdin, 64<<20))
				if cache, err := registry.CacheDir(); err == nil {
					reportHook(ctx, registry.New(cache), input)
				}
			}()
			<-ctx.Done()
			return nil
		},
	}
}

// reportHook tells every live server of an event, since only a server knows which
// prompts are its own. Failures are dropped: a hook has nobody to tell.
func reportHook(ctx context.Context, registry ports.Registry, data []byte) {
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
			if !destination.Contains(entry.CWD, input.Field("cwd")) && !destination.Contains(entry.CWD, os.Getenv("CLAUDE_PROJECT_DIR")) {
				var cancel context.CancelFunc
				probing, cancel = context.WithTimeout(ctx, elsewhereTimeout)
				defer cancel()
			}
			if confirmed, _ := destination.Probe(probing, entry); confirmed {
				event := event
				event.FromHost = entry.PPID == os.Getppid()
				_ = destination.Client(entry).Hook(ctx, event)
			}
		})
	}
	reports.Wait()
}
