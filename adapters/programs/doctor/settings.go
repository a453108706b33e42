package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const pluginAdvice = "run `claude plugin update " + claudecode.PluginID + "`"

// checkConfiguration says whether plain `claude` would run one server here. session is nil if none runs.
func (d *doctor) checkConfiguration(setup claudecode.Setup, session *server) {
	for _, err := range setup.Unreadable {
		d.fail("config", err.Error(), "correct that file")
	}
	running := session != nil
	launched := running && session.launched
	switch {
	case setup.Server == nil && setup.Plugin:
		d.checkPlugin(setup)
	case setup.SwitchedOff:
		d.configFault(running, "the server aiui is disabled for this project (disabledMcpServers)", "enable it with /mcp in Claude Code")
	case setup.Server == nil && setup.Declined != nil:
		d.configFault(launched, "the server aiui in "+setup.Declined.File+" was declined, so only `aiui-claude-channel claude` starts one",
			"remove aiui from disabledMcpjsonServers in "+setup.DeclinedIn+", and approve it at the next start")
	case setup.Server == nil && !setup.Hooks().None:
		d.fail("config", "the settings have aiui's hooks and no server named aiui, so each turn of plain `claude` says that a hook failed",
			"run `aiui-claude-channel init` to add the server again, or `aiui-claude-channel init --remove` to take the hooks out")
	case setup.Server == nil && running:
		d.pass("config", "none in this project's files; the session was given the server when it started")
	case setup.Server == nil:
		d.fail("config", "not configured: this project has no server named aiui", initAdvice)
	case !setup.Server.Runs():
		d.configFault(running, fmt.Sprintf("the server aiui in %s runs %q, which is missing or another program", setup.Server.File, setup.Server.Command), initAdvice)
	case setup.Plugin:
		d.configFault(launched, "the plugin is enabled beside the server aiui in "+setup.Server.File+", so plain `claude` runs two servers", initAdvice)
	case setup.Unapproved:
		d.configFault(running, "the server aiui in "+setup.Server.File+" is not approved yet",
			"start Claude Code here and agree to use it, or add aiui to enabledMcpjsonServers in .claude/settings.local.json")
	default:
		d.pass("config", fmt.Sprintf("the server aiui in %s runs %s", setup.Server.File, setup.Server.Command))
	}
}

// configFault fails the check, or only makes a note if the running session is spared by the fault.
func (d *doctor) configFault(spared bool, finding, fix string) {
	if spared {
		d.note("config", finding+"\nto change that: "+fix)
	} else {
		d.fail("config", finding, fix)
	}
}

func (d *doctor) checkPlugin(setup claudecode.Setup) {
	if setup.PluginCurrent {
		d.pass("config", "the plugin is enabled")
	} else {
		d.note("config", "the plugin is enabled, but is not installed or has other hooks than this program's: "+pluginAdvice)
	}
}

// checkHooks says whether a prompt that the model sees is sure to get a receipt.
func (d *doctor) checkHooks(setup claudecode.Setup, session *server) {
	hooks := setup.Hooks()
	launched := session != nil && session.launched
	essentialMissing := slices.Contains(hooks.Missing, "UserPromptSubmit") || slices.Contains(hooks.Missing, "Stop")
	missing := "missing for " + strings.Join(hooks.Missing, ", ")
	switch {
	case setup.HooksDisabled:
		d.fail("hooks", "disableAllHooks is set, so no prompt is reported as seen", "remove disableAllHooks from Claude Code's settings")
	case len(hooks.RepeatedIn) > 0:
		d.fail("hooks", "an event is reported twice, by the hooks in "+strings.Join(hooks.RepeatedIn, " and "), "keep one aiui hook for each event")
	case len(hooks.OutdatedIn) > 0:
		d.note("hooks", hooks.Outdated())
	case launched:
		d.pass("hooks", "given to this session when it started")
	case setup.Plugin && !hooks.None:
		d.fail("hooks", "both the plugin and the settings have them, so events are reported twice", initAdvice)
	case setup.Plugin && !setup.PluginCurrent:
		d.note("hooks", "the plugin's are outdated, so a prompt's steps and diff may be missing or inexact: "+pluginAdvice)
	case !setup.Plugin && len(hooks.Missing) == 0 && hooks.LacksInterrupt && !d.hostVersion.Before(claudecode.FirstWithInterrupt):
		d.note("hooks", "missing for Interrupt, so Esc is noticed late, or not at all beside background work; `aiui-claude-channel init` adds it")
	case setup.Plugin || len(hooks.Missing) == 0:
		d.checkPermissions(setup)
	case !essentialMissing:
		d.note("hooks", missing+", so steps, errors, dialogs or background work go unreported; `aiui-claude-channel init` adds them")
	case session != nil && hooks.None && session.health.Activity.State != domain.ActivityUnknown:
		d.pass("hooks", "in none of the usual files, but the session reports its events")
	default:
		d.fail("hooks", missing+", so prompts get no receipt", initAdvice)
	}
}

func (d *doctor) checkPermissions(setup claudecode.Setup) {
	tools := setup.NotAllowed()
	if len(tools) == 0 {
		d.pass("hooks", "in place")
		return
	}
	d.note("hooks", "in place, but Claude Code will ask before each call of "+strings.Join(tools, " and ")+", unless `aiui-claude-channel claude` starts it")
}
