package run

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// turnPollInterval is how often the server is asked whether a turn that has given its answer has ended too.
const turnPollInterval = 100 * time.Millisecond

// times finds the durations and times of day that test runners print, and that differ between any two runs.
var times = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d+:\d\d:\d\d([.,]\d+)?|\b\d+([.,]\d+)? ?([nµum]?s|secs?|seconds?)\b|duration_ms:? [\d.]+`)
})

func (o outcome) repeats(earlier outcome) bool {
	return o.code == earlier.code && times().ReplaceAllString(o.output, "") == times().ReplaceAllString(earlier.output, "")
}

// answeredPrompt is a prompt that has had its final answer.
type answeredPrompt struct {
	server *client.Client
	id     string
}

// usedNoTool reports whether the hooks show that the prompt's turn ended with no tool used. In doubt it reports false.
func (p answeredPrompt) usedNoTool(ctx context.Context, wait time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	health, err := p.server.Health(ctx)
	if err != nil || !health.Delivery.Hooks {
		return false
	}
	for {
		receipt, err := p.server.Receipt(ctx, p.id)
		if err != nil || hasSteps(receipt.Work) {
			return false
		}
		if !receipt.Running {
			return true
		}
		time.Sleep(turnPollInterval)
	}
}

// hasSteps leaves out ToolSearch, with which Claude only loads a tool such as reply.
func hasSteps(work *domain.Work) bool {
	return work != nil && slices.ContainsFunc(work.Steps, func(step domain.Step) bool { return step.Tool != "ToolSearch" })
}
