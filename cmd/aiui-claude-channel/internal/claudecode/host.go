// Package claudecode knows the Claude Code client: its settings, its command line and its sessions.
package claudecode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// ErrNotInstalled means that there is no claude to run.
var ErrNotInstalled = errors.New("claude is not on the PATH")

// InstallAdvice is the fix for [ErrNotInstalled].
const InstallAdvice = "install Claude Code from https://code.claude.com/docs/en/setup"

// FirstWithChannels is the oldest version that has channels.
const FirstWithChannels = "2.1.80"

// Version returns the installed version, and whether it has channels.
func Version(ctx context.Context) (version string, hasChannels bool, err error) {
	output, err := ask(ctx, 5*time.Second, "--version")
	if err != nil {
		return "", false, err
	}
	number := regexp.MustCompile(`(\d+)\.(\d+)\.(\d+)`)
	parts := func(text string) (numbers []int) {
		for _, digits := range number.FindStringSubmatch(text)[1:] {
			n, _ := strconv.Atoi(digits)
			numbers = append(numbers, n)
		}
		return numbers
	}
	if version = number.FindString(string(output)); version == "" {
		return "", false, fmt.Errorf("claude --version printed no version: %.80q", output)
	}
	return version, slices.Compare(parts(version), parts(FirstWithChannels)) >= 0, nil
}

// Session is a running Claude Code session.
type Session struct {
	Name string
	// JSON is the session as Claude Code describes it.
	JSON json.RawMessage
}

// Sessions returns the sessions by pid, which is their channel server's ppid.
// They only add a name to a listing, so a slow or absent claude gives none.
func Sessions(ctx context.Context) map[int]Session {
	var agents []json.RawMessage
	if output, err := ask(ctx, time.Second, "agents", "--json"); err != nil || domain.DecodeJSON(output, &agents) != nil {
		return nil
	}
	sessions := map[int]Session{}
	for _, agent := range agents {
		var fields struct {
			PID  int    `json:"pid"`
			Name string `json:"name"`
		}
		if domain.DecodeJSON(agent, &fields) == nil && fields.PID > 0 {
			sessions[fields.PID] = Session{fields.Name, agent}
		}
	}
	return sessions
}

func ask(ctx context.Context, timeout time.Duration, args ...string) ([]byte, error) {
	path, err := exec.LookPath("claude")
	if err != nil {
		return nil, ErrNotInstalled
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	command := exec.CommandContext(ctx, path, args...)
	command.WaitDelay = 50 * time.Millisecond // a child of claude may hold its output open
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("claude %s: %w", args[0], errors.Join(ctx.Err(), err))
	}
	return output, nil
}
