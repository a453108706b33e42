package main

import (
	"io"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// change has a prompt take a turn in which one command writes a file.
func (c *channel) change(u user, file, content string) (id string) {
	id = c.send("Write " + file)
	c.beginTurn(id)
	command := `"tool_name":"Bash","tool_use_id":"` + id + `"`
	c.hookIn(id, "PreToolUse", command)
	u.write(file, content)
	c.hookIn(id, "PostToolUse", command)
	c.hookIn(id, "Stop", `"last_assistant_message":"Done."`)
	return id
}

func newRepositoryUser(t *testing.T) user {
	check.Needs(t, "git")
	u := newUser(t).withTools()
	check.OK(t, exec.Command("git", "init", "-q", u.dir).Run())
	return u
}

func TestUndoGoesBackPromptByPromptAndRedoForth(t *testing.T) {
	for _, flag := range []string{"--private=false", "--no-history"} {
		t.Run(flag, func(t *testing.T) {
			u := newRepositoryUser(t)
			u.write("a", "0")
			c := u.start(flag)
			check.Mentions(t, u.run("undo"), "exit 1", "no prompt whose changes still stand")
			first := c.change(u, "a", "1")
			c.change(u, "a", "2")
			check.Mentions(t, u.run("undo", first), "exit 1", "something else has changed a")
			for _, step := range []struct{ flag, want string }{{"--redo=false", "1"}, {"--redo=false", "0"}, {"--redo", "1"}, {"--redo", "2"}} {
				check.Mentions(t, u.run("undo", step.flag), "exit 0", "done: ", "\n  a")
				check.Same(t, u.read("a"), step.want)
			}
			check.Mentions(t, u.run("undo", "--redo"), "exit 1", "no prompt that is undone")
			copies := func() int { return len(check.Must(filepath.Glob(u.cache("history/*/undo/*")))) }
			check.Same(t, copies(), map[string]int{"--private=false": 2}[flag])
			u.run("history", "--clear")
			check.Same(t, copies(), 0)
		})
	}
}

func TestUndoNeedsAServerAndOutlivesOne(t *testing.T) {
	u := newRepositoryUser(t)
	c := u.start()
	c.change(u, "new/a", "1")
	c.stop()
	check.Mentions(t, u.run("undo"), "exit 1", "needs a running server")
	u.start("--private")
	check.Mentions(t, u.run("undo"), "exit 0")
	check.Same(t, u.list("."), []string{".git"})
}

func TestATerminalIsAskedBeforeACommandsFilesOrAPartAreUndone(t *testing.T) {
	u := newRepositoryUser(t)
	c := u.start()
	id := c.change(u, "a", "1")
	c.hookIn(id, "PreToolUse", `"tool_name":"Bash","tool_use_id":"lost"`)
	c.hookIn(id, "Stop", `"stop_hook_active":true`)
	check.Mentions(t, u.run("undo"), "exit 1", "never reported", "--partly")
	for _, answers := range []struct {
		typed       string
		code, files int
	}{{"n\n", 1, 2}, {"y\nn\n", 1, 2}, {"y\ny\n", 0, 1}} {
		asking := u.atTerminal("undo")
		check.Must(io.WriteString(asking.stdin, answers.typed))
		asking.until("while a command ran")
		check.Same(t, []int{asking.exitCode(), len(u.list("."))}, []int{answers.code, answers.files})
	}
}
