package claudecode

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// hooksVariable tells a session's server what `aiui-claude-channel claude` knows of its hooks, since no file has
// those from the command line. It is "1" if they are there, and "0" if they are switched off.
const hooksVariable = "AIUI_HOOKS"

// WasLaunched reports whether `aiui-claude-channel claude` started this process's session, with working hooks.
func WasLaunched() bool { return os.Getenv(hooksVariable) == "1" }

// HasHooks reports whether the session that started this process, in dir, will report its turns.
func HasHooks(dir string) bool {
	policy := readPolicy()
	if policy.DisableAllHooks || policy.AllowManagedHooksOnly {
		return false
	}
	if given := os.Getenv(hooksVariable); given != "" {
		return given == "1"
	}
	setup := readSettings(dir, allSources())
	reports := func(event string) bool { return len(setup.hooksFor(event)) > 0 }
	return !setup.HooksDisabled && (setup.Plugin && pluginHasHooks(dir) || reports("UserPromptSubmit") && reports("Stop"))
}

// policy is what bears on the channel in an organisation's settings on this machine. It may have more on a server.
type policy struct {
	exists                bool
	ChannelsEnabled       bool   `json:"channelsEnabled"`
	AllowedChannelPlugins *[]any `json:"allowedChannelPlugins"`
	DisableAllHooks       bool   `json:"disableAllHooks"`
	AllowManagedHooksOnly bool   `json:"allowManagedHooksOnly"`
	AllowManagedModsOnly  bool   `json:"allowManagedModsOnly"`
}

func readPolicy() (p policy) {
	dir := cmp.Or(map[string]string{"darwin": "/Library/Application Support/ClaudeCode", "windows": `C:\Program Files\ClaudeCode`}[runtime.GOOS], "/etc/claude-code")
	dropIns, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json")) // the pattern is valid
	for _, path := range append([]string{filepath.Join(dir, "managed-settings.json")}, dropIns...) {
		if data, err := os.ReadFile(path); err == nil {
			var all map[string]any
			// With a file that does not parse, Claude Code does not start.
			p.exists = domain.DecodeJSON(data, &p) == nil && domain.DecodeJSON(data, &all) == nil && len(all) > 0 || p.exists
		}
	}
	return p
}

// WhyNotTaken gives the likely reason, and its fix, why this process's session in dir takes no push while no relay is connected.
func WhyNotTaken(dir string) string {
	const launch = "`" + programName + " claude`"
	policy, relay := readPolicy(), os.Getenv(relayVariable)
	switch {
	case policy.exists && !policy.ChannelsEnabled:
		return "Your organisation's policy does not enable channels. Ask its administrator to set channelsEnabled."
	case policy.AllowManagedModsOnly:
		return whyChannelIsOff(policy) + " Your organisation's policy forbids the relay, which works without channels. Start Claude Code with `" + programName + " claude --inbox`."
	case relay == relayOff:
		return whyChannelIsOff(policy) + " The relay works without channels, but is switched off. Start Claude Code with " + launch + ", with no --relay=false."
	case relay != "" || hasProjectRelay(dir):
		return "The relay is not connected either, as when this server was started anew. Run `/mcp reconnect aiui` in Claude Code. " +
			"If that does not help, check that no hook or rule of yours denies mcp__aiui__relay, and that Claude Code is " + FirstWithMods.String() + " or later."
	}
	for folder := range upwards(dir) {
		if hasProjectRelay(folder) {
			return whyChannelIsOff(policy) + " The project's relay works without channels, but Claude Code does not load it in a subfolder. Start it in " + folder + ", or with " + launch + "."
		}
	}
	return whyChannelIsOff(policy) + " Start Claude Code with " + launch + ", whose relay works without channels."
}

func whyChannelIsOff(p policy) string {
	isSet := func(variable string) bool {
		return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(os.Getenv(variable)))
	}
	for _, provider := range []string{"BEDROCK", "VERTEX", "FOUNDRY", "ANTHROPIC_AWS"} {
		if variable := "CLAUDE_CODE_USE_" + provider; isSet(variable) {
			return "Your provider (" + variable + ") has no channels."
		}
	}
	for _, variable := range []string{"DISABLE_TELEMETRY", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"} {
		if isSet(variable) {
			return "Channels are off while telemetry is (" + variable + ")."
		}
	}
	switch {
	case p.AllowedChannelPlugins != nil:
		return "Your organisation's policy allows only some channels."
	case WasLaunched():
		return "Channels are probably off for this account: they need a login, and an organisation must enable them."
	}
	return "It was probably started without the flag " + ChannelsOption + "."
}
