package claudecode

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/hookinput"
)

var update = flag.Bool("update", false, "rewrite the plugin's hooks.json; then raise the version in plugin.json, or nobody gets it")

func TestThePluginHasTodaysHooks(t *testing.T) {
	const path = "../../../../plugin/hooks/hooks.json"
	want := emptyDocument()
	for _, event := range append(hookinput.Events(), hookinput.Interrupt) {
		check.OK(t, want.Append(hookGroup{[]hook{newHook(event, pluginServer)}}, "hooks", event))
	}
	if *update {
		check.OK(t, os.WriteFile(path, want.Bytes(), 0o644))
	}
	got := string(check.Must(os.ReadFile(path)))
	check.Same(t, strings.ReplaceAll(got, "\r\n", "\n"), string(want.Bytes()))
}
