package cli

import (
	"context"
	"fmt"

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
			process, err := flags.open(command)
			if err != nil {
				return err
			}
			out := &printer{printMu: make(chan struct{}, 1), onError: func(err error) {
				process.log.Error("stdout is broken", zap.Error(err))
				process.end(err)
			}}
			out.printMu <- struct{}{} // prompts wait for the first line
			process.config.Sink, process.config.Debug = out, true
			return process.run(func(server *app.Server) {
				out.print(fmt.Sprintf(`AIUI_CHANNEL_SERVE {"port":%d,"pid":%d,"debug":true}`, server.Info().Port, server.Info().PID))
			})
		},
	}
	flags.addTo(command)
	return command
}

// printer is the sink of serve. It shows each prompt as the model would get it.
type printer struct {
	// printMu is a channel, so that a wait for it can be given up.
	printMu chan struct{}
	onError func(error)
}

func (p *printer) SendPrompt(ctx context.Context, prompt domain.Prompt) error {
	select {
	case p.printMu <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	done := p.print(prompt.Tag())
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return &ports.PendingError{Done: done}
	}
}

// print writes text in the background, and then unlocks printMu, which its caller holds.
func (p *printer) print(text string) <-chan error {
	done := make(chan error, 1)
	go func() {
		err := printLine(text)
		if err != nil {
			p.onError(err)
		}
		<-p.printMu
		done <- err
	}()
	return done
}
