package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/webhook"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/signals"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/cachedir"
)

func webhookCommand() *cobra.Command {
	var flags sendFlags
	var match patternFlag
	var masking maskFlag
	var port uint16
	request := webhook.Request{Say: say}
	command := &cobra.Command{
		Use:   "webhook [flags] INSTRUCTION",
		Short: "Take signed HTTP deliveries, and send each as a file",
		Long: "Listen on a loopback port of its own, the only one that is safe to tunnel. A request needs the secret in\n" +
			"AIUI_WEBHOOK_SECRET, as a bearer token or in the way of GitHub, GitLab, Standard Webhooks, Svix, Sentry,\n" +
			"Linear, Stripe or Slack. Its body goes to this project's session as an attached file, with secrets masked,\n" +
			"and waits on disk while it cannot. The answers are printed on stderr.",
		Example: `  export AIUI_WEBHOOK_SECRET=$(openssl rand -hex 32)
  aiui-claude-channel webhook --port 8788 --event workflow_run --match '"conclusion": ?"failure"' "Find out why CI failed."`,
		Args: oneInstruction,
		RunE: func(command *cobra.Command, args []string) error {
			// A secret that was read from a file often ends in a line break.
			request.Secret = strings.TrimSpace(os.Getenv("AIUI_WEBHOOK_SECRET"))
			if request.Secret == "" {
				return errors.New("set AIUI_WEBHOOK_SECRET to a long random text, and give the sender the same")
			}
			if request.PerMinute <= 0 {
				return usageError{errors.New("--rate must be above zero")}
			}
			to, err := flags.projectSession()
			if err != nil {
				return err
			}
			request.Destination = to
			request.Instruction = args[0]
			request.Match = match.pattern
			request.Masker = masking.masker()
			if request.Dir = to.Dir; to.Dir == "" {
				request.Dir, _ = workingDir() // under --url, the secret and the instruction can do without it
			}
			if resolved, err := filepath.EvalSymlinks(request.Dir); err == nil {
				request.Dir = resolved
			}
			request.Cache, err = cachedir.Path()
			if err != nil {
				return err
			}
			return serveWebhook(command, &request, port)
		},
	}
	command.Flags().Uint16Var(&port, "port", 0, "the `port` to listen on (default any free one)")
	command.Flags().Var(&match, "match", "send only the bodies that match this `regexp`")
	command.Flags().IntVar(&request.PerMinute, "rate", 6, fmt.Sprintf("send at most this `number` of prompts a minute, after a burst of %d", webhook.Burst))
	command.Flags().StringSliceVar(&request.Events, "event", nil, "send only the events of this `kind`, such as workflow_run; repeatable")
	masking.addTo(command)
	flags.addTo(command)
	return command
}

func serveWebhook(command *cobra.Command, request *webhook.Request, port uint16) error {
	signals.SurviveBrokenPipe()
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, actualPort, err := webhook.Listen(port)
	if err != nil {
		return err
	}
	defer listener.Close()
	err = printLine(fmt.Sprintf(`AIUI_CHANNEL_WEBHOOK {"port":%d}`, actualPort))
	if err != nil {
		return err
	}
	return request.Serve(ctx, listener)
}
