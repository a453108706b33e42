//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestEveryEndingIsClean(t *testing.T) {
	for _, signal := range []syscall.Signal{0, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			u := newUser(t)
			c := u.start()
			entry := u.cache(fmt.Sprintf("mcp/%d.json", c.Process.Pid))
			check.Same(t, check.Must(os.Stat(entry)).Mode(), 0o600)
			check.Same(t, check.Must(os.Stat(filepath.Dir(entry))).Mode(), os.ModeDir|0o700)
			check.Same(t, c.info.PPID, os.Getpid())
			view := check.Must(c.JoinSession(t.Context(), client.SessionOptions{}))
			silent, _, err := websocket.Dial(t.Context(), fmt.Sprintf("ws://127.0.0.1:%d/ws", c.info.Port), nil) //nolint:bodyclose // the library closes it
			check.OK(t, err)
			defer silent.CloseNow() //nolint:errcheck // the server has gone
			waiting := u.background("quick", "--wait", "-m", "x")
			c.prompt()
			if signal == 0 {
				check.OK(t, c.stdin.Close())
			} else {
				check.OK(t, c.Process.Signal(signal))
			}
			check.Same(t, c.exitCode(), 0)
			<-view.Done()
			check.Mentions(t, view.Set(t.Context(), "s", 1), "the server is shutting down")
			check.Mentions(t, <-waiting, "exit 1")
			check.Same(t, u.list(filepath.Dir(entry)), nil)
		})
	}
}

func TestBrokenStdoutIsNoSuccess(t *testing.T) {
	u := newUser(t)
	c := u.start()
	check.OK(t, c.stdout.Close())
	check.Mentions(t, u.run("quick", "-m", "x"), "exit 1", "not delivered", "broken pipe")
	check.Same(t, c.exitCode(), 1)
}

func TestStderrThatIsNeverReadOrClosedIsSurvived(t *testing.T) {
	c := newUser(t).start("--log-content")
	for range 20 {
		c.send(strings.Repeat("x", 20<<10))
	}
	check.OK(t, c.stderr.Close())
	c.send("still here")
	c.stop()
}

func TestWithTheHostNotReadingEachAnswerIsTrue(t *testing.T) {
	c := newUser(t).start()
	var promised, arrived []string
	var mu sync.Mutex
	var senders sync.WaitGroup
	for range 20 {
		senders.Go(func() {
			id, err := c.Send(t.Context(), client.Prompt{Text: strings.Repeat("x", 30<<10)})
			if refusal, ok := errors.AsType[*client.Refusal](err); ok && refusal.Pending {
				id = refusal.PromptID
			}
			mu.Lock()
			defer mu.Unlock()
			if id != "" {
				promised = append(promised, id)
			}
		})
	}
	senders.Wait()
	senders.Go(func() { _, _ = c.Send(t.Context(), client.Prompt{Text: "last"}) })
	for prompt := c.prompt(); prompt.Content != "last"; prompt = c.prompt() {
		arrived = append(arrived, prompt.ID)
	}
	senders.Wait()
	check.Same(t, slices.Sorted(slices.Values(arrived)), slices.Sorted(slices.Values(promised)))
	check.Same(t, len(arrived) > 0 && len(arrived) < 20, true)
}

func TestTextStillWorksWhenNothingCanBeWritten(t *testing.T) {
	u := newUser(t)
	u.write(".aiui-cache", "a file where the folder should be")
	c := u.with("AIUI_CACHE="+u.path(".aiui-cache")).start("--port", "0")
	log := process{t: t, lines: bufio.NewReader(c.stderr)}
	check.Mentions(t, log.until(`"warn"`)+log.until(`"warn"`), "the registry entry was not written", "the log file cannot be written")
	_, err := c.Send(t.Context(), client.Prompt{Files: []client.File{{Content: strings.NewReader("x")}}})
	check.Mentions(t, err, "not stored", "not a directory")
	c.send("text")
}

func TestKilledServersUploadIsClearedByTheNext(t *testing.T) {
	u := newUser(t)
	partials := func() int { return len(check.Must(filepath.Glob(u.path(".aiui-cache/*/*/*")))) }
	upload := func(c *channel) *client.Thread {
		stream := check.Must(c.Connect(t.Context(), client.StreamOptions{Format: "attachments"}))
		t.Cleanup(stream.Close)
		thread := stream.OpenThread("")
		check.OK(t, thread.Attach(t.Context(), client.File{Content: strings.NewReader("half")}))
		return thread
	}
	killed, live := u.start(), u.start()
	upload(killed)
	thread := upload(live)
	check.OK(t, killed.Process.Kill())
	killed.exitCode()
	check.Same(t, partials(), 2)
	u.start()
	check.Same(t, partials(), 1)
	check.Must(thread.Finish(t.Context(), nil))
	check.Same(t, u.read(live.prompt().Meta["file_path"]), "half")
}

// holdProjectPort finds a project folder whose stable port is free, and listens on that port.
func holdProjectPort(u user) (user, net.Listener) {
	var err error
	for i := range 100 {
		project := u.in(fmt.Sprint("project-", i))
		var listener net.Listener
		listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", app.StablePortFor(project.dir)))
		if err == nil {
			u.t.Cleanup(func() { _ = listener.Close() })
			return project, listener
		}
	}
	u.t.Fatalf("no folder has a free stable port: %v", err)
	return u, nil
}

// This test runs alone, since another test's server could take the port while it is free.
func TestProjectKeepsItsPort(t *testing.T) {
	u, holder := holdProjectPort(newSerialUser(t))
	stable := app.StablePortFor(u.dir)
	check.Mentions(t, u.run("config").stdout, fmt.Sprint(`"port":`, stable))

	// While the port is taken, asking for it fails, and the default falls back to another.
	check.Mentions(t, u.run("serve", "--port", fmt.Sprint(stable)), "exit 1", fmt.Sprint("port ", stable, " cannot be used"))
	displaced := u.start()
	check.Same(t, displaced.info.Port == stable, false)
	displaced.send("on another port")
	displaced.stop()
	check.Mentions(t, u.run("logs", "--tag", displaced.info.Tag), "usual port is not free")

	// Once it is free, each start gets it, even through a link to the folder.
	check.OK(t, holder.Close())
	link := filepath.Join(u.home, "link")
	check.OK(t, os.Symlink(u.dir, link))
	for _, project := range []user{u, u.in("link").with("PWD=" + link)} {
		c := project.start()
		check.Same(t, c.info.Port, stable)
		c.stop()
	}
}
