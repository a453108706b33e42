//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// twoWebs starts sessions in two folders of one name, on two branches, and returns a user who is in neither.
func twoWebs(t *testing.T) (u user, shop, blog *channel) {
	u = newUser(t)
	u.in("shop").write(".git/HEAD", "ref: refs/heads/fix/cart\n")
	u.in("blog").write(".git", "gitdir: ../shop/.git/worktrees/blog\n")
	u.in("shop").write(".git/worktrees/blog/HEAD", "ref: refs/heads/posts\n")
	return u, u.in("shop/web").start(), u.in("blog/web").start()
}

func TestEveryCommandNamesASessionInTheSameWays(t *testing.T) {
	u, shop, blog := twoWebs(t)
	id := shop.send("Round the total.")
	shop.beginTurn(id)
	for _, way := range [][]string{{"--tag", "fix/cart"}, {"--tag", "shop/web"}, {"--dir", shop.info.CWD}, {"--url", shop.url()}} {
		for command, want := range map[string]string{
			"list": "Round the total.", "history": "Round the total.", "stop": "stopping", "undo": "no prompt whose changes",
			"logs": "listening", "open --print": shop.url(), "doctor": fmt.Sprint(shop.info.Port),
		} {
			got := u.run(append(strings.Fields(command), way...)...)
			check.Mentions(t, got, want)
			check.Same(t, strings.Contains(got.String(), blog.info.Tag[:8]), false)
		}
	}
	for _, command := range []string{"quick x", "run x -- true", "watch x", "webhook x", "proxy 1", "list", "history", "stop", "undo", "logs", "open", "doctor", "init", "claude"} {
		words := strings.Fields(command)
		check.Mentions(t, u.run(slices.Insert(words, 1, "--tag", "a", "--tag", "b")...), "exit 2", "given already")
	}
	for _, command := range []string{"history", "stop", "logs", "open"} {
		check.Mentions(t, u.run(command, "--tag", "web"), "exit 1", "several")
	}
	check.Mentions(t, u.run("logs", "--url", shop.url(), "--prompt", id), "exit 0", "prompt written")
	shop.stop()
	check.Mentions(t, u.run("history", "--tag", shop.info.Tag), "Round the total.")
}

func TestATagMayBeTheNameThatListPrints(t *testing.T) {
	u := newUser(t)
	c := u.start()
	u.install("claude", fmt.Sprintf(`echo '[{"pid":%d,"name":"Fix the cart"}]'`, os.Getpid()))
	check.Mentions(t, u.run("list"), "Fix the cart")
	check.Mentions(t, u.run("quick", "--tag", "Fix the cart", "-m", "named"), "exit 0")
	check.Same(t, c.prompt().Content, "named")
}

func TestListAndTheConsoleShowWhatEachSessionIsDoing(t *testing.T) {
	u, shop, blog := twoWebs(t)
	private := u.in("secret").start("--private")
	id := shop.send("Round the total.")
	shop.beginTurn(id)
	shop.hookIn(id, "PermissionRequest", `"tool_name":"Bash"`)
	check.Must(shop.Send(t.Context(), client.Prompt{Text: "Later."}))
	check.Mentions(t, u.run("list"), "shop/web  on fix/cart", "NEEDS YOU, 1 waiting, working on: Round the total.", "on posts")

	var listed struct {
		Sessions []domain.SessionState `json:"sessions"`
	}
	check.OK(t, blog.Call(t.Context(), "GET", "/console/sessions", nil, nil, &listed))
	slices.SortFunc(listed.Sessions, func(a, b domain.SessionState) int { return strings.Compare(a.Name, b.Name) })
	check.Same(t, listed.Sessions, []domain.SessionState{
		{Name: "blog/web", Tag: blog.info.Tag, CWD: blog.info.CWD, URL: blog.url(), Current: true, Branch: "posts"},
		{Name: fmt.Sprint("port ", private.info.Port), URL: private.url(), Private: true},
		{Name: "shop/web", Tag: shop.info.Tag, CWD: shop.info.CWD, URL: shop.url(), Branch: "fix/cart", Working: "Round the total.", Queued: 1, NeedsUser: true},
	})
}

func TestClaudeAndInitNameASession(t *testing.T) {
	u := newLaunchUser(t)
	check.Same(t, u.launch("--tag", "shop").server.Args, []string{"mcp", "--tag=shop"})
	u.run("init", "--tag", "shop")
	u.run("init", "--tag", "cart")
	check.Same(t, parseServer(t, u.read(".mcp.json")).Args, []string{"mcp", "--tag=cart"})
}

func TestInitRemoveGivesTheFilesBackAsTheyWere(t *testing.T) {
	const servers = "{\r\n\t\"mcpServers\": {\r\n\t\t\"db\": {\"command\": \"db\"}\r\n\t}\r\n}\r\n"
	const settings = `{
  "hooks": {
    "Stop": [
      {"hooks": [{"type": "command", "command": "say done"}]}
    ]
  },
  "permissions": {
    "allow": [
      "Bash(ls)"
    ]
  }
}
`
	u := newLaunchUser(t)
	u.write(".git/HEAD", "")
	u.write(".mcp.json", servers)
	u.write(localSettings, settings)
	check.Mentions(t, u.run("init", "--approvals", "--inbox"), "exit 0")
	check.Mentions(t, u.in("project/src").run("init", "--remove"), "exit 0")
	check.Same(t, []string{u.read(".mcp.json"), u.read(localSettings)}, []string{servers, settings})
	check.Mentions(t, u.run("init", "--remove"), "exit 0", "nothing of aiui's")
}

func TestInitRemoveLeavesNothingOfAnyRelease(t *testing.T) {
	for name, setUp := range map[string]func(user){
		"today's":         func(u user) { u.run("init") },
		"command hooks":   user.writeReleasedSetup,
		"the first tools": func(u user) { u.write(localSettings, released("tool-hooks.json")) },
	} {
		t.Run(name, func(t *testing.T) {
			u := newLaunchUser(t)
			setUp(u)
			check.Mentions(t, u.run("init", "--remove"), "exit 0")
			check.Same(t, u.list("."), nil)
		})
	}
}

func TestDoctorFindsHooksWhoseServerWasRemoved(t *testing.T) {
	u := newUserWithClaude(t)
	u.run("init")
	u.write(".mcp.json", `{"mcpServers":{}}`)
	u.start()
	check.Mentions(t, u.run("doctor"), "exit 1", "hook failed", "init --remove")
}

func TestLogsReadsAnEmbeddedServersLog(t *testing.T) {
	u := newUser(t)
	const mine = `shop-1  | {"level":"info","ts":1767323045.5,"msg":"connection opened","conn":"c"}` + "\n" +
		`{"level":"info","ts":1767323046,"msg":"thread abandoned","conn":"c","thread":"order-42"}`
	log := "\ufeffstarting\r\n" + `{"msg":"other","conn":"d"}` + "\r\n" + mine
	u.write("shop.log", log)
	check.Same(t, u.run("logs", "shop.log", "--thread", "order-42"), result{stdout: mine + "\n"})
	check.Same(t, u.pipe(log, "logs", "-", "--thread", "order-42"), result{stdout: mine + "\n"})
	check.Mentions(t, u.run("logs", "shop.log", "--prompt", "none"), "exit 1", "no log mentions")
}
