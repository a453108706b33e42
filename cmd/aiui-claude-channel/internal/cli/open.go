package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/open"
)

type openFlags struct {
	where sessionFlags
	host  string
	print bool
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
	f.where.addTo(command, false)
	command.Flags().BoolVar(&f.print, "print", false, "start no browser, and print the link with its pairing code")
	command.Flags().StringVar(&f.host, "host", "", "print a link to the console at this `address`: an allowed host, or a forwarded port")
	return command
}

func (f *openFlags) run(command *cobra.Command, args []string) error {
	if f.host != "" && len(args) > 0 {
		return usageError{errors.New("--host is the console's address, so it cannot go with a page's; to print that page's link, use --print")}
	}
	to, err := f.where.destination()
	if err != nil {
		return err
	}
	to.MayAsk = true
	server, err := to.Connect(command.Context())
	if err != nil {
		return err
	}
	address := cmp.Or(f.host, server.URL)
	if len(args) > 0 {
		address = args[0]
	}
	page := open.Page{Console: len(args) == 0}
	page.URL, err = open.ParseAddress(address)
	if err != nil {
		return usageError{err}
	}
	link, err := open.Link(command.Context(), server, page)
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

func openPaired(link string) error {
	redirect, err := open.WriteRedirect(link)
	if err == nil {
		err = browser.OpenFile(redirect)
	}
	if err != nil {
		return fmt.Errorf("no browser was opened, so get a pairing link with --print: %w", err)
	}
	say("If the browser cannot read the file that it was given, as a sandboxed one cannot, get a pairing link with --print.")
	return nil
}
