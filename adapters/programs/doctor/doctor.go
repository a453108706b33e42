// Package doctor follows a prompt's path from the installation to the model, and prints a line for each check.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/listing"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

const (
	startAdvice  = "start Claude Code with `aiui-claude-channel claude`"
	initAdvice   = "run `aiui-claude-channel init` and restart Claude Code, or " + startAdvice
	updateAdvice = "run `claude update`"
)

// Options say what to check, and where the findings go.
type Options struct {
	// Version is this program's.
	Version string
	*destination.Destination
	// Origin, if set, should be let in. [OriginOf] makes it of a URL.
	Origin string
	// Media asks about speech and video, even where no recogniser is set up.
	Media bool
	// MaySend decides whether to send a test prompt. It is called only once there is a session to send to.
	MaySend func() bool
	// Timeout bounds the wait for the test prompt's answer.
	Timeout time.Duration

	Output io.Writer
	Paint  func(terminal.Colour, string) string
	// Width is the number of columns to fit, or 0 for no limit.
	Width int
}

type doctor struct {
	Options
	failed      bool
	hostVersion claudecode.Version
}

// Run makes every check, and reports whether none failed.
func Run(ctx context.Context, options Options) bool {
	d := doctor{Options: options}
	d.checkBinary()
	d.checkHost(ctx)

	d.MayAsk = true
	chosen, err := d.Connect(ctx)
	var info domain.ServerInfo
	var live *server
	if err == nil {
		info = chosen.ServerInfo
		live, err = askServer(ctx, chosen)
	}
	// Another project's session says nothing of this project's settings.
	var session *server
	dir := d.Dir
	if err == nil && d.isThisProjects(info) && info.Kind != "debug" {
		session = live
		if d.URL == nil { // or its folder may be on another machine
			dir = info.CWD
		}
	}
	setup := claudecode.Inspect(dir)
	d.checkConfiguration(setup, session)
	d.checkHooks(setup, session)
	d.checkMedia(setup, live)

	switch {
	case errors.Is(err, destination.ErrNoServer):
		d.fail("server", "no live server", startAdvice+"; if it is running, /mcp there shows why aiui is not")
	case chosen == nil && d.URL != nil:
		d.fail("server", err.Error(), "check the address, and whatever forwards it")
	case chosen == nil:
		d.fail("server", err.Error(), "name one with --tag")
	case err != nil:
		d.fail("server", fmt.Sprintf("%s does not answer: %v", listing.Describe(info), err), restartAdvice)
	default:
		d.checkServer(live)
		d.checkGuard(ctx, live)
		if info.Kind != "debug" {
			d.checkWay(live.health.Delivery)
		}
		d.checkReceipt(ctx, live)
	}
	return !d.failed
}

func (d *doctor) isThisProjects(info domain.ServerInfo) bool {
	return d.Tag != "" || d.URL != nil || destination.Covers(info.CWD, d.Dir)
}

func (d *doctor) checkBinary() {
	self, err := os.Executable()
	if err != nil {
		d.fail("binary", err.Error(), "install aiui-claude-channel again")
		return
	}
	d.pass("binary", fmt.Sprintf("%s at %s", d.Version, self))
}

func (d *doctor) checkHost(ctx context.Context) {
	version, err := claudecode.InstalledVersion(ctx)
	d.hostVersion = version
	switch {
	case errors.Is(err, claudecode.ErrNotInstalled):
		d.fail("claude", err.Error(), claudecode.InstallAdvice)
	case err != nil:
		d.fail("claude", err.Error(), "run `claude doctor`, or "+claudecode.InstallAdvice)
	case version.Before(claudecode.FirstWithChannels):
		d.fail("claude", fmt.Sprintf("%s is too old: channels need %s, and the hooks %s", version, claudecode.FirstWithChannels, claudecode.FirstWithToolHooks), updateAdvice)
	case version.Before(claudecode.FirstWithToolHooks):
		d.fail("claude", fmt.Sprintf("%s is too old: mcp_tool hooks, which report receipts and answers, need %s", version, claudecode.FirstWithToolHooks), updateAdvice)
	case version.Before(claudecode.FirstWithTurnIDs):
		d.note("claude", fmt.Sprintf("%s gives no turn ids, so an interrupted prompt can get a later turn's answer; %s does: %s", version, claudecode.FirstWithTurnIDs, updateAdvice))
	case version.Before(claudecode.FirstWithMods):
		d.note("claude", fmt.Sprintf("%s cannot run the relay, which works where channels are off; %s can: %s", version, claudecode.FirstWithMods, updateAdvice))
	default:
		d.pass("claude", version.String())
	}
}

func (d *doctor) pass(check, finding string) { d.print(terminal.Green, "ok", check, finding) }
func (d *doctor) note(check, finding string) { d.print(terminal.Yellow, "note", check, finding) }

func (d *doctor) fail(check, finding, fix string) {
	d.failed = true
	d.print(terminal.Red, "FAIL", check, finding+"\nfix: "+fix)
}

func (d *doctor) print(colour terminal.Colour, verdict, check, text string) {
	const indent = "               "
	text = terminal.Wrap(terminal.Text(text), d.Width-len(indent))
	fmt.Fprintf(d.Output, "%s %-9s %s\n", d.Paint(colour, fmt.Sprintf("%-4s", verdict)), check, strings.ReplaceAll(text, "\n", "\n"+indent))
}
