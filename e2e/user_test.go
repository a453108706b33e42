//go:build linux

package e2e_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/registry"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const (
	program   = "aiui-claude-channel"
	madeUpKey = "sk-ant-made-up-for-the-mock"
)

// user has a home folder, a project, a terminal and a model of their own.
type user struct {
	t         testing.TB
	home, dir string
	env       []string
	model     *model
}

func newUser(t testing.TB) *user {
	bin := os.Getenv(isolatedVariable)
	if bin == "" {
		t.Skip("this needs Claude Code, tmux and unshare: run `make test-claude`")
	}
	// A short path, since the terminal's socket lies in it.
	u := &user{t: t, home: check.Must(os.MkdirTemp("", "user")), model: &model{}}
	u.dir = filepath.Join(u.home, "shop")
	api := httptest.NewServer(u.model)
	u.env = []string{
		"HOME=" + u.home, "TMPDIR=" + u.home, "PATH=" + bin + ":" + os.Getenv("PATH"), "SHELL=/bin/sh", "LANG=C.UTF-8", "ANTHROPIC_BASE_URL=" + api.URL,
		"IS_DEMO=1", // this skips the first-run screens, which need the internet
	}
	u.write("../.claude/settings.json", `{"apiKeyHelper":"echo `+madeUpKey+`","permissions":{"defaultMode":"default","allow":["Bash"]}}`)
	u.write("../.claude.json", fmt.Sprintf(`{"projects":{%q:{"hasTrustDialogAccepted":true}}}`, u.dir))
	u.write("README", "")
	t.Cleanup(func() {
		u.terminal("kill-server")
		api.CloseClientConnections()
		api.Close()
		_ = os.RemoveAll(u.home) // the client may still be writing to it
	})
	return u
}

func (u *user) write(name, content string) {
	path := filepath.Join(u.dir, name)
	check.OK(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check.OK(u.t, os.WriteFile(path, []byte(content), 0o700))
}

// run runs a command line in the project, and returns its stdout, or all that it printed if it fails.
func (u *user) run(line string) string {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(context.Background(), "sh", "-c", line)
	command.Dir, command.Env, command.Stdout, command.Stderr = u.dir, u.env, &stdout, &stderr
	if err := command.Run(); err != nil {
		return fmt.Sprint(err, ": ", stdout.String(), stderr.String())
	}
	return strings.TrimSpace(stdout.String())
}

func (u *user) ask(words string) string {
	return u.run(program + " quick --wait --timeout 30s '" + words + "'")
}

// send sends a prompt that asks for an answer, and returns its id.
func (u *user) send(prompt client.Prompt) string {
	prompt.ExpectsReply = true
	return check.Must(u.server().Send(u.t.Context(), prompt))
}

// outcome returns a prompt's answer, or why it has none.
func (u *user) outcome(id string) string {
	return u.run(program + " history --wait --timeout 30s " + id)
}

func (u *user) servers() (servers []domain.ServerInfo) {
	servers, _ = registry.New(filepath.Join(u.home, ".cache", "aiui")).List() // there is none before the first
	return servers
}

func (u *user) server() *client.Client {
	return client.New(fmt.Sprint("http://127.0.0.1:", u.servers()[0].Port))
}

func (u *user) terminal(command string) string {
	return u.run(`tmux -u -f /dev/null -S "$HOME/tmux" ` + command)
}

// start runs a command line in the terminal, and waits for the session's server.
func (u *user) start(line string) {
	u.terminal("new-session -d -x 150 -y 50 '" + line + "'")
	u.until("the session is ready", func() bool {
		return strings.Contains(u.terminal("capture-pane -p"), "for shortcuts") && len(u.servers()) > 0
	})
}

// enter types a line, and presses Enter once the client shows it.
func (u *user) enter(line string) {
	u.terminal("send-keys -l '" + line + "'")
	u.until("the line shows", func() bool { return strings.Contains(u.terminal("capture-pane -p"), line) })
	u.terminal("send-keys Enter")
}

func (u *user) until(what string, holds func() bool) {
	u.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for tick := time.Tick(100 * time.Millisecond); !holds(); <-tick {
		if time.Now().After(deadline) {
			u.t.Fatalf("gave up waiting until %s. The terminal shows:\n%s", what, u.terminal("capture-pane -p"))
		}
	}
}

func (u *user) untilModelHears(words string) {
	u.t.Helper()
	u.until("the model hears "+words, func() bool {
		heard, _ := u.model.state()
		return strings.Contains(heard, words)
	})
}
