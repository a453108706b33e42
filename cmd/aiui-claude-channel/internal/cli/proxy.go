package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/proxy"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/signals"
)

func proxyCommand() *cobra.Command {
	var port uint16
	var where sessionFlags
	p := &proxy.Proxy{Say: say}
	command := &cobra.Command{
		Use:   "proxy [flags] PORT|URL",
		Short: "Show any development server's pages with the overlay",
		Long: "Stand before an app that runs on this machine, and add the overlay to its pages, so that you can point at\n" +
			"them and ask this project's session. Open the address that it prints. No file of the project is changed.",
		Example: `  aiui-claude-channel proxy 8000
  aiui-claude-channel proxy --side left http://localhost:3000/admin`,
		Args: func(_ *cobra.Command, args []string) (err error) {
			if len(args) != 1 {
				return errors.New("give one app's port or address, such as 8000")
			}
			p.Target, err = proxy.ParseTarget(args[0])
			return cmp.Or(err, p.CheckSettings())
		},
		RunE: func(command *cobra.Command, _ []string) (err error) {
			p.Destination, err = where.destination()
			if err != nil {
				return err
			}
			p.Destination.OnlyCovering = where.dir != "" || where.tag == ""
			if !command.Flags().Changed("port") {
				port = p.Target.StablePort(p.Destination.Dir)
			}
			return serveProxy(command, p, port)
		},
	}
	flags := command.Flags()
	flags.Uint16Var(&port, "port", 0, "the `port` to listen on, or 0 for any (default the same one for this folder and app)")
	flags.StringVar(&p.Key, "key", "", "the `key` that starts picking, such as Ctrl+Shift+K (default Alt+A)")
	flags.StringVar(&p.Side, "side", "", "the `side` of the window that has the button: left or right (default right)")
	where.addTo(command, false)
	return command
}

func serveProxy(command *cobra.Command, p *proxy.Proxy, port uint16) error {
	useOneProcessor()
	signals.SurviveBrokenPipe()
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, actualPort, err := p.Listen(port)
	if err != nil {
		return err
	}
	defer listener.Close()
	err = printLine(fmt.Sprintf(`AIUI_CHANNEL_PROXY {"port":%d}`, actualPort))
	if err != nil {
		return err
	}
	say("Open %s for the app at %s, with the overlay.", p.Target.Through(actualPort), p.Target)
	return p.Serve(ctx, listener)
}
