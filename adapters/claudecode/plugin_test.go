package claudecode

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode/hooktool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

var update = flag.Bool("update", false, "rewrite the plugin's hooks.json; then raise the version in plugin.json, or nobody gets it")

func TestThePluginHasTodaysHooks(t *testing.T) {
	const path = "../../plugin/hooks/hooks.json"
	want := emptyDocument()
	for _, event := range append(hooktool.Events(), hooktool.Interrupt) {
		check.OK(t, want.Append(hookGroup{[]hook{newHook(event, pluginServer)}}, "hooks", event))
	}
	if *update {
		check.OK(t, os.WriteFile(path, want.Bytes(), 0o644))
	}
	got := string(check.Must(os.ReadFile(path)))
	check.Same(t, strings.ReplaceAll(got, "\r\n", "\n"), string(want.Bytes()))
}
