package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

type openFlags struct {
	tag, host string
	print     bool
}

func openCommand() *cobra.Command {
	var f openFlags
	command := &cobra.Command{
		Use:   "open [PAGE]",
		Short: "Open the console in the browser, and print its URL",
		Long: "Open the console in the browser, and print its URL. Under --private or --approvals this also pairs it with the server.\n" +
			"With the address of your app's page, open that instead, and pair it for sending only.",
		Example: `  aiui-claude-channel open
  aiui-claude-channel open http://localhost:5173
  aiui-claude-channel open --host https://laptop.example.ts.net`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	addTagFlag(command, &f.tag)
	command.Flags().BoolVar(&f.print, "print", false, "start no browser, and print the link with its pairing code")
	command.Flags().StringVar(&f.host, "host", "", "print a link to the console at this `address`: an allowed host, or a forwarded port")
	return command
}

func (f *openFlags) run(command *cobra.Command, args []string) error {
	if f.host != "" && len(args) > 0 {
		return usageError{errors.New("--host is the console's address, so it cannot go with a page's; to print that page's link, use --print")}
	}
	dir, _ := workingDir() // without one, no server is nearest
	server, err := (&destination.Destination{Tag: f.tag, Dir: dir, MayAsk: true}).Choose(command.Context())
	if err != nil {
		return err
	}
	address := cmp.Or(f.host, destination.URL(server))
	if len(args) > 0 {
		address = args[0]
	}
	page := pageToPair{Console: len(args) == 0}
	page.URL, err = parsePageAddress(address)
	if err != nil {
		return usageError{err}
	}
	link, err := linkTo(command.Context(), server, page)
	if err != nil {
		return err
	}
	paired := link != page.URL.String()
	if f.print || f.host != "" {
		if paired {
			say("This link pairs one browser, within a minute:")
		}
		return printLine(link)
	}
	if err := printLine(page.URL.String()); err != nil {
		return err
	}
	browser.Stdout = os.Stderr
	if paired {
		return openPaired(link)
	}
	if err := browser.OpenURL(link); err != nil {
		return fmt.Errorf("no browser was opened, so open the URL yourself: %w", err)
	}
	return nil
}

// linkTo returns the page's URL, with a pairing code if the page needs one.
func linkTo(ctx context.Context, server domain.ServerInfo, page pageToPair) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, destination.TextTimeout)
	defer cancel()
	if page.Console {
		if err := checkHost(ctx, server, page.URL.Host); err != nil {
			return "", err
		}
	}
	health, err := destination.Client(server).Health(ctx)
	if err != nil {
		return "", err
	}
	if health.Private || health.Approvals && page.Console {
		return pairingLink(ctx, server, page)
	}
	return page.URL.String(), nil
}

// checkHost keeps the user from carrying a link to another device, only to be refused there.
func checkHost(ctx context.Context, server domain.ServerInfo, host string) error {
	err := destination.Client(server).Call(ctx, http.MethodGet, "/health", http.Header{"Host": {host}}, nil, &struct{}{})
	if destination.StatusOf(err) == http.StatusForbidden {
		return fmt.Errorf("the server does not accept the host %s; start it with --allow-host", host)
	}
	return err
}

func openPaired(link string) error {
	redirect, err := writeRedirect(link)
	if err == nil {
		err = browser.OpenFile(redirect)
	}
	if err != nil {
		return fmt.Errorf("no browser was opened, so get a pairing link with --print: %w", err)
	}
	say("If the browser cannot read the file that it was given, as a sandboxed one cannot, get a pairing link with --print.")
	return nil
}
