package listing

import (
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestTablesFitTheScreen(t *testing.T) {
	servers := []domain.ServerInfo{
		{Tag: "0d9c5a52-6f0e-4c3b-9a55-0c6f3f1d2e77", CWD: "/home/dev/" + strings.Repeat("商店/", 30) + "web", Port: 24817},
		{Tag: strings.Repeat("tag", 40), CWD: "/line\nbreak", Port: 80, Kind: "debug"},
	}
	waiting := domain.Activity{State: domain.ActivityWaiting, Tool: strings.Repeat("Tool", 30)}
	table := Table([]Row{{ServerInfo: servers[0], Activity: waiting, SessionName: strings.Repeat("name ", 40)}, {ServerInfo: servers[1]}})
	check.Mentions(t, table, "waiting: Tool")
	for _, text := range []string{table, Choices(servers)} {
		for line := range strings.SplitSeq(text, "\n") {
			cells := len([]rune(line)) + strings.Count(line, "商") + strings.Count(line, "店")
			if cells > 80 {
				t.Errorf("%d cells: %s", cells, line)
			}
		}
		check.Mentions(t, text, "0d9c5a52 ", "商店/web", "24817", `\u000abreak`, "no model")
	}
}
