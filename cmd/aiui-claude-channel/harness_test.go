//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// binary is the built program, in a path that needs quoting.
var binary string

func TestMain(m *testing.M) {
	dir := check.Must(os.MkdirTemp("", "aiui's bin "))
	binary = filepath.Join(check.Must(filepath.EvalSymlinks(dir)), "aiui-claude-channel")
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	if output, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-ldflags=-X main.version=v1.2.3", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(string(output))
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		_ = os.RemoveAll(dir)
		os.Exit(code)
	}))
}

// user is a home folder, a PATH and a project of a test's own.
type user struct {
	t         *testing.T
	home, dir string
	env       []string
}

func newUser(t *testing.T) user {
	t.Parallel()
	return newSerialUser(t)
}

// newSerialUser is for a test that must not run beside the others.
func newSerialUser(t *testing.T) user {
	u := user{t: t, home: check.Must(filepath.EvalSymlinks(t.TempDir()))}
	return u.in("project")
}

// in returns the same user in another folder under the home folder.
func (u user) in(folder string) user {
	u.dir = filepath.Join(u.home, folder)
	check.OK(u.t, os.MkdirAll(u.dir, 0o700))
	return u
}

func (u user) with(variable string) user {
	u.env = append(slices.Clone(u.env), variable)
	return u
}

func (u user) cache(path string) string { return filepath.Join(u.home, ".cache", "aiui", path) }

func (u user) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(u.dir, name)
}

func (u user) write(name, content string) {
	check.OK(u.t, os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
	check.OK(u.t, os.WriteFile(u.path(name), []byte(content), 0o640))
}

func (u user) read(name string) string { return string(check.Must(os.ReadFile(u.path(name)))) }

// list returns the names in a folder, or nil if it is empty.
func (u user) list(folder string) (names []string) {
	for _, entry := range check.Must(os.ReadDir(u.path(folder))) {
		names = append(names, entry.Name())
	}
	return names
}

// install puts a shell script on the PATH. A child writes it, since a script
// cannot run while any process, even another test's fork, has it open for writing.
func (u user) install(name, script string) {
	path := filepath.Join(u.home, "bin", name)
	check.OK(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check.OK(u.t, exec.Command("sh", "-c", `printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0"`, path, script).Run())
}

func (u user) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.t.Context(), time.Minute)
	u.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, binary, args...)
	command.Dir = u.dir
	command.Env = append([]string{"HOME=" + u.home, "PATH=" + filepath.Join(u.home, "bin"), "GORACE=atexit_sleep_ms=0 halt_on_error=1"}, u.env...)
	return command
}

type result struct {
	code           int
	stdout, stderr string
}

func (r result) String() string { return fmt.Sprintf("exit %d\n%s%s", r.code, r.stdout, r.stderr) }

func (u user) run(args ...string) result { return u.pipe("", args...) }

func (u user) pipe(stdin string, args ...string) result {
	var stdout, stderr bytes.Buffer
	command := u.command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	_ = command.Run()
	return result{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (u user) background(args ...string) <-chan result {
	done := make(chan result, 1)
	go func() { done <- u.run(args...) }()
	return done
}

// process is a running command. Nothing reads its stderr, nor its stdout until the test does.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdin          io.WriteCloser
	stdout, stderr io.ReadCloser
	lines          *bufio.Reader
}

func (u user) spawn(args ...string) process {
	p := process{Cmd: u.command(args...), t: u.t}
	p.stdin, p.stdout, p.stderr = check.Must(p.StdinPipe()), check.Must(p.StdoutPipe()), check.Must(p.StderrPipe())
	p.lines = bufio.NewReader(p.stdout)
	check.OK(u.t, p.Start())
	u.t.Cleanup(func() { _ = p.Wait() })
	return p
}

// until returns the next line of stdout that contains part.
func (p process) until(part string) string {
	for {
		line, err := p.lines.ReadString('\n')
		if err != nil {
			p.t.Fatalf("waiting for %q: %v", part, err)
		}
		if strings.Contains(line, part) {
			return line
		}
	}
}

func (p process) exitCode() int {
	_ = p.Wait()
	return p.ProcessState.ExitCode()
}

// channel is the mcp command, with the test in Claude Code's seat.
type channel struct {
	process
	*client.Client
	info domain.ServerInfo
}

func (u user) start(args ...string) *channel {
	c := &channel{process: u.spawn(append([]string{"mcp"}, args...)...)}
	c.say(`"id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}`)
	c.until("serverInfo")
	c.say(`"method":"notifications/initialized"`)
	check.OK(u.t, json.Unmarshal([]byte(c.tool("channel_info", "{}")), &c.info))
	c.Client = client.New(fmt.Sprint("http://127.0.0.1:", c.info.Port))
	return c
}

func (c *channel) say(fields string) {
	check.Must(fmt.Fprintf(c.stdin, `{"jsonrpc":"2.0",%s}`+"\n", fields))
}

func (c *channel) tool(name, arguments string) string {
	c.say(fmt.Sprintf(`"id":"call","method":"tools/call","params":{"name":%q,"arguments":%s}`, name, arguments))
	var answer struct {
		Result struct{ Content []struct{ Text string } }
	}
	check.OK(c.t, json.Unmarshal([]byte(c.until(`"id":"call"`)), &answer))
	return answer.Result.Content[0].Text
}

func (c *channel) prompt() domain.Prompt {
	var line struct{ Params domain.Prompt }
	check.OK(c.t, json.Unmarshal([]byte(c.until("notifications/claude/channel")), &line))
	line.Params.ID = line.Params.Meta["prompt_id"]
	return line.Params
}

func (c *channel) send(text string) string {
	id := check.Must(c.Send(c.t.Context(), client.Prompt{Text: text, ExpectsReply: true}))
	check.Same(c.t, c.prompt().Content, text)
	return id
}

func (c *channel) stop() {
	check.OK(c.t, c.stdin.Close())
	check.Same(c.t, c.exitCode(), 0)
}
