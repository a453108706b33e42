// Package claudecode knows the Claude Code client: its settings, its command line and its sessions.
package claudecode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/batchfile"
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
	FirstWithMods      = Version{2, 1, 287}
	FirstWithInterrupt = Version{2, 1, 358}
)

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool { return slices.Compare(v[:], other[:]) < 0 }

// hasInterrupt reports whether the installed Claude Code is known to have the Interrupt hook.
func hasInterrupt() bool {
	version, err := knownVersion()
	return err == nil && !version.Before(FirstWithInterrupt)
}

// lacksMods reports whether it is known to be too old for the relay.
func lacksMods() bool {
	version, err := knownVersion()
	return err == nil && version.Before(FirstWithMods)
}

var knownVersion = sync.OnceValues(func() (Version, error) { return InstalledVersion(context.Background()) })

// InstalledVersion starts claude to ask it, which takes some 60 ms.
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
	// State is empty if Claude Code does not say.
	State domain.ActivityState
	// JSON is the session as Claude Code describes it.
	JSON json.RawMessage
}

// Sessions returns the sessions by pid, which is their channel server's ppid.
// They only add to a listing, so a slow or absent claude gives none.
func Sessions(ctx context.Context) map[int]Session { return sessionsWithin(ctx, time.Second) }

// ParentState asks Claude Code what the session that started this process is doing.
func ParentState(ctx context.Context) domain.ActivityState {
	return cmp.Or(sessionsWithin(ctx, 5*time.Second)[os.Getppid()].State, domain.ActivityUnknown)
}

func sessionsWithin(ctx context.Context, timeout time.Duration) map[int]Session {
	states := map[string]domain.ActivityState{"idle": domain.ActivityIdle, "waiting": domain.ActivityWaiting, "busy": domain.ActivityWorking}
	var agents []json.RawMessage
	output, err := ask(ctx, timeout, "agents", "--json")
	if err != nil || domain.DecodeJSON(output, &agents) != nil {
		return nil
	}
	sessions := map[int]Session{}
	for _, agent := range agents {
		var fields struct {
			PID    int    `json:"pid"`
			Name   string `json:"name"`
			Status string `json:"status"`
		}
		if domain.DecodeJSON(agent, &fields) == nil && fields.PID > 0 {
			sessions[fields.PID] = Session{fields.Name, states[fields.Status], agent}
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
	err = batchfile.Prepare(command)
	if err != nil {
		return nil, err
	}
	command.WaitDelay = 50 * time.Millisecond // a child of claude may hold its output open
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("claude %s: %w", args[0], errors.Join(ctx.Err(), err))
	}
	return output, nil
}
