//go:build unix

package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestListNamesSessionsAndDoesNotNeedThem(t *testing.T) {
	u := newUser(t)
	check.Same(t, u.run("list", "--json").stdout, "[]\n")
	c := u.start("--tag", "mine\x1b[2J")
	check.Mentions(t, u.run("list"), "exit 0", `mine\u001b[2J`, u.dir, fmt.Sprint(c.info.Port))
	u.install("claude", fmt.Sprintf(`echo '[{"kind":"background"},{"pid":%d,"name":"checkout"}]'`, os.Getpid()))
	check.Mentions(t, u.run("list"), "checkout")
	for _, listing := range []string{u.run("list", "--json").stdout, c.tool("channel_info", "{}")} {
		check.Mentions(t, listing, fmt.Sprintf(`"session":{"pid":%d,"name":"checkout"}`, os.Getpid()))
	}
	u.install("claude", "exec /bin/sleep 600")
	check.Mentions(t, u.run("list"), "exit 0", "mine")
}

func TestOpen(t *testing.T) {
	u := newUser(t)
	url := fmt.Sprintf("http://127.0.0.1:%d/\n", u.start().info.Port)
	check.Mentions(t, u.run("open"), "exit 1\n"+url, "no browser")
	u.install(map[bool]string{true: "open", false: "xdg-open"}[runtime.GOOS == "darwin"], `echo "opened $1"`)
	check.Same(t, u.run("open"), result{stdout: url, stderr: "opened " + url})
}

func TestLogsTellOnePromptsStoryAfterTheServerHasGone(t *testing.T) {
	u := newUser(t).with("ANTHROPIC_API_KEY=a secret")
	c := u.start("--tag", "mine")
	other := c.send("another")
	stream := check.Must(c.Connect(t.Context(), client.StreamOptions{}))
	_, _ = stream.OpenThread("unrelated").Send(t.Context(), 7)
	id := check.Must(stream.OpenThread("t1\x1b\u009b").Finish(t.Context(), map[string]string{"text": "a secret"})).PromptID
	c.tool("reply", `{"prompt_id":"`+id+`","text":"a secret"}`)
	stream.Close()
	c.stop()
	u.start("--tag", "newer")

	elsewhere := u.in("elsewhere")
	story := elsewhere.run("logs", "--prompt", id).stdout
	check.Mentions(t, story, "connection opened", `"thread":"t1\u001b\u009b"`, `"format":"text-concat"`, "prompt seen", "prompt answered", "connection closed")
	check.Same(t, strings.Contains(story, other), false)
	check.Same(t, strings.Contains(story, "unrelated"), false)
	check.Same(t, elsewhere.run("logs", "--thread", "t1\x1b\u009b").stdout, story)
	whole := u.run("logs", "--tag", "mine").stdout
	check.Mentions(t, whole, other, "frame refused", `"msg":"stopped"`)
	check.Same(t, strings.Contains(whole, "a secret"), false)
	check.Mentions(t, u.run("logs", "--prompt", "nope"), "exit 1", "no log mentions")
}

func TestLogsShowAnotherProjectsOnlyWhenAsked(t *testing.T) {
	u := newUser(t)
	check.Mentions(t, u.run("logs"), "exit 1", "no logs yet")
	parent := u.in("shop")
	parent.start("--tag", "theirs").stop()
	u.in("blog").start("--tag", "them").stop()
	check.Mentions(t, u.run("logs"), "exit 1", "no server of this folder", "--tag")
	for _, tag := range []string{"theirs", "thei", "thei…", "shop"} {
		check.Mentions(t, u.run("logs", "--tag", tag), "exit 0", `"tag":"theirs"`)
	}
	check.Mentions(t, u.run("logs", "--tag", "the"), "exit 1", "fits both")

	sub := u.in("shop/sub")
	check.Mentions(t, sub.run("logs"), "exit 0", `"tag":"theirs"`)
	sub.start("--tag", "silent", "--log-level", "error")
	check.Mentions(t, sub.run("logs"), "exit 1", "tag silent) has no log")
	check.Mentions(t, sub.run("logs", "--follow", "--thread", "t1"), "exit 1", "has no log")
	check.Mentions(t, parent.run("logs"), "exit 0", `"tag":"theirs"`)
	check.Mentions(t, u.run("logs", "--tag", "sil"), "exit 1", "tag silent) has no log")

	warned := u.in("warned")
	_, err := warned.start("--log-level", "warn").Receipt(t.Context(), "unknown")
	check.Same(t, err != nil, true)
	check.Mentions(t, warned.run("logs"), "exit 0", "request refused")

	// What list shows of a live server names it, whatever has ended.
	other := u.in("other/shop").start()
	for _, tag := range []string{"shop", other.info.Tag[:8]} {
		check.Mentions(t, u.run("list"), tag)
		check.Mentions(t, u.run("logs", "--tag", tag), "exit 0", other.info.Tag)
	}
}
