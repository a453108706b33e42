package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/terminal"
)

const (
	startAdvice = "start Claude Code with `aiui-claude-channel claude`"
	initAdvice  = "run `aiui-claude-channel init` and restart Claude Code, or " + startAdvice
)

// doctor follows a prompt's path from the installation to the model, and prints a line for each check.
type doctor struct {
	tag, origin string
	send        bool
	timeout     time.Duration

	paint  func(terminal.Colour, string) string
	failed bool
}

func doctorCommand(version string) *cobra.Command {
	var d doctor
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the whole path of a prompt, and say how to fix what is wrong",
		Example: `  aiui-claude-channel doctor
  aiui-claude-channel doctor --origin https://staging.example.com --send`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return d.run(command.Context(), version) },
	}
	addTagFlag(command, &d.tag)
	command.Flags().StringVar(&d.origin, "origin", "", "also check that a page at this `URL` is let in")
	command.Flags().BoolVar(&d.send, "send", false, "send a test prompt without asking; it costs one model turn")
	command.Flags().DurationVar(&d.timeout, "timeout", time.Minute, "how long to wait for the test prompt's answer")
	return command
}

func (d *doctor) run(ctx context.Context, version string) error {
	dir, err := workingDir()
	if err != nil {
		return err
	}
	d.paint = terminal.Painter(os.Stdout)
	if self, err := os.Executable(); err != nil {
		d.fail("binary", err.Error(), "install aiui-claude-channel again")
	} else {
		d.pass("binary", fmt.Sprintf("%s at %s", version, self))
	}
	d.checkHost(ctx)

	server, serverErr := chooseServer(ctx, d.tag)
	var history history
	if serverErr == nil {
		dir, history = server.CWD, readHistory(ctx, server)
	}
	setup := claudecode.Inspect(dir)
	d.checkConfiguration(setup, serverErr == nil && server.Kind != "debug")
	hooks := d.checkHooks(setup, history.hooksOnCommandLine)

	switch {
	case errors.Is(serverErr, errNoServer):
		d.fail("server", "no live server", startAdvice+"; if it is running, /mcp there shows why aiui is not")
	case serverErr != nil:
		d.fail("server", serverErr.Error(), "name one with --tag")
	default:
		d.checkServer(ctx, server, history, hooks)
	}
	if d.failed {
		return errReported
	}
	return nil
}

func (d *doctor) checkHost(ctx context.Context) {
	version, err := claudecode.InstalledVersion(ctx)
	switch {
	case errors.Is(err, claudecode.ErrNotInstalled):
		d.fail("claude", err.Error(), claudecode.InstallAdvice)
	case err != nil:
		d.fail("claude", err.Error(), "run `claude doctor`, or "+claudecode.InstallAdvice)
	case version.Before(claudecode.FirstWithChannels):
		d.fail("claude", fmt.Sprintf("%s is too old: channels need %s", version, claudecode.FirstWithChannels), "run `claude update`")
	default:
		d.pass("claude", version.String())
	}
}

func (d *doctor) checkConfiguration(setup claudecode.Setup, running bool) {
	for _, err := range setup.Unreadable {
		d.fail("config", err.Error(), "correct that file")
	}
	switch {
	case setup.Server != nil && setup.Server.Runs():
		d.pass("config", "the server aiui runs "+setup.Server.Command)
	case setup.Plugin:
		d.pass("config", "the plugin is enabled")
	case running:
		d.pass("config", "none in this project's files; the session was given the server when it started")
	case setup.Server != nil:
		d.fail("config", fmt.Sprintf("the server aiui runs %q, which is missing or another program", setup.Server.Command), initAdvice)
	default:
		d.fail("config", "not configured: this project has no server named aiui", initAdvice)
	}
}

func (d *doctor) checkHooks(setup claudecode.Setup, onCommandLine bool) (working bool) {
	switch {
	case setup.HooksDisabled:
		d.fail("hooks", "disableAllHooks is set, so no prompt is reported as seen", "remove disableAllHooks from Claude Code's settings")
		return false
	case onCommandLine:
		d.pass("hooks", "given to this session when it started")
	case len(setup.Hooks().Missing) > 0 && !setup.Plugin:
		d.fail("hooks", "missing for "+strings.Join(setup.Hooks().Missing, ", ")+", so prompts get no receipt", initAdvice)
		return false
	case len(setup.NotAllowed()) > 0:
		d.note("hooks", "in place, but Claude Code will ask before each reply; `aiui-claude-channel claude` allows it")
	default:
		d.pass("hooks", "in place")
	}
	return true
}

func (d *doctor) pass(check, finding string) { d.print(terminal.Green, "ok", check, finding) }
func (d *doctor) note(check, finding string) { d.print(terminal.Yellow, "note", check, finding) }

func (d *doctor) fail(check, finding, fix string) {
	d.failed = true
	d.print(terminal.Red, "FAIL", check, finding+"\nfix: "+fix)
}

func (d *doctor) print(colour terminal.Colour, verdict, check, text string) {
	const indent = "\n               "
	fmt.Printf("%s %-9s %s\n", d.paint(colour, fmt.Sprintf("%-4s", verdict)), check, strings.ReplaceAll(terminal.Text(text), "\n", indent))
}
