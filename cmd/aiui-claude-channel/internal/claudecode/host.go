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
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// ErrNotInstalled means that there is no claude to run.
var ErrNotInstalled = errors.New("claude is not on the PATH")

// InstallAdvice is the fix for [ErrNotInstalled].
const InstallAdvice = "install Claude Code from https://code.claude.com/docs/en/setup"

// Version is a version of Claude Code: major, minor and patch.
type Version [3]int

// The oldest versions that have what the channel uses.
var (
	FirstWithChannels  = Version{2, 1, 80}
	FirstWithToolHooks = Version{2, 1, 118}
	FirstWithTurnIDs   = Version{2, 1, 196}
)

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool { return slices.Compare(v[:], other[:]) < 0 }

// InstalledVersion starts claude to ask it, which is too slow for the launcher.
func InstalledVersion(ctx context.Context) (Version, error) {
	output, err := ask(ctx, 5*time.Second, "--version")
	if err != nil {
		return Version{}, err
	}
	var v Version
	_, err = fmt.Sscanf(regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(string(output)), "%d.%d.%d", &v[0], &v[1], &v[2])
	if err != nil {
		return Version{}, fmt.Errorf("claude --version printed no version: %.80q", output)
	}
	return v, nil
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
	output, err := ask(ctx, time.Second, "agents", "--json")
	if err != nil || domain.DecodeJSON(output, &agents) != nil {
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
