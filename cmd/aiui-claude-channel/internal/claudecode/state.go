package claudecode

import (
	"context"
	"os"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// ParentState asks Claude Code what the session that started this process is doing.
func ParentState(ctx context.Context) domain.ActivityState {
	var agents []struct {
		PID    int    `json:"pid"`
		Status string `json:"status"`
	}
	output, err := ask(ctx, 5*time.Second, "agents", "--json")
	if err != nil || domain.DecodeJSON(output, &agents) != nil {
		return domain.ActivityUnknown
	}
	for _, agent := range agents {
		if agent.PID != os.Getppid() {
			continue
		}
		switch agent.Status {
		case "idle":
			return domain.ActivityIdle
		case "waiting":
			return domain.ActivityWaiting
		case "busy":
			return domain.ActivityWorking
		}
	}
	return domain.ActivityUnknown
}
