package cli

import (
	"context"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func serveCommand() *cobra.Command {
	var flags serverFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the channel with no Claude Code, and print the prompts",
		Example: `  aiui-claude-channel serve
  aiui-claude-channel serve --port 8787 2>/dev/null   # prompts only, no log`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			out := &printer{turn: make(chan struct{}, 1), broken: make(chan error, 1)}
			out.turn <- struct{}{} // prompts wait for the first line
			var log *zap.Logger
			return flags.run(command, func(config *app.Config) {
				config.Sink, config.Debug, log = out, true, config.Logger.With(zap.String("tag", config.Tag))
			}, func(ctx context.Context, server *app.Server) error {
				out.print(fmt.Sprintf(`AIUI_CHANNEL_SERVE {"port":%d,"pid":%d,"debug":true}`, server.Info().Port, server.Info().PID))
				select {
				case <-ctx.Done():
					return nil
				case err := <-out.broken:
					log.Error("stdout is broken", zap.Error(err))
					return err
				}
			})
		},
	}
	flags.addTo(command)
	return command
}

// printer is the sink of serve. It shows each prompt much as the model would get it.
type printer struct {
	turn   chan struct{}
	broken chan error
}

func (p *printer) SendPrompt(ctx context.Context, prompt domain.Prompt) error {
	select {
	case p.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	var tag strings.Builder
	for _, key := range slices.Sorted(maps.Keys(prompt.Meta)) {
		fmt.Fprintf(&tag, ` %s="%s"`, key, html.EscapeString(prompt.Meta[key]))
	}
	done := p.print(fmt.Sprintf("<channel source=\"aiui\"%s>\n%s\n</channel>", tag.String(), prompt.Content))
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return &ports.PendingError{Done: done}
	}
}

// print writes text in the background, and then gives up the turn that its caller holds.
func (p *printer) print(text string) <-chan error {
	done := make(chan error, 1)
	go func() {
		err := printLine(text)
		if err != nil && len(p.broken) == 0 {
			p.broken <- err
		}
		<-p.turn
		done <- err
	}()
	return done
}
