//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestDirStaysWithinOneWorktree(t *testing.T) {
	u := newUser(t)
	u.write(".git/HEAD", "")
	linked := u.in("project/worktrees/fix")
	linked.write(".git", "gitdir: elsewhere")
	outside := u.in("other")
	c := u.start()

	check.Mentions(t, outside.run("quick", "--dir", "../project", "-m", "named"), "exit 0")
	check.Same(t, c.prompt().Content, "named")
	check.Mentions(t, u.in("project/src").run("quick", "--dir", ".", "-m", "subfolder"), "exit 0")
	check.Same(t, c.prompt().Content, "subfolder")
	for _, stranger := range []user{outside, linked} {
		check.Mentions(t, stranger.run("quick", "--dir", ".", "-m", "x"), "exit 1", "no session runs in "+stranger.dir, u.dir)
		check.Mentions(t, stranger.run("quick", "--dir", ".", "--tag", "project", "-m", "x"), "exit 1")
	}
	check.Mentions(t, linked.run("quick", "-m", "from another worktree"), "exit 1", "outside this git worktree", "--tag "+c.info.Tag)
	check.Mentions(t, outside.run("quick", "-m", "from no repository"), "exit 0", "warning: no session runs for this folder")
	check.Same(t, c.prompt().Content, "from no repository")
	check.Mentions(t, u.run("quick", "--dir", "missing", "-m", "x"), "exit 2", "missing")
	check.Same(t, strings.Contains(u.run("quick", "Home.").stderr, "warning"), false)
}

func TestTagTakesAPrefixOrAFolderName(t *testing.T) {
	u := newUser(t)
	api := u.in("api").start("--tag", "backend")
	web := u.in("web").start("--tag", "back")
	for tag, want := range map[string]*channel{"back": web, "backe": api, "api": api, "web": web} {
		check.Same(t, strings.Contains(u.run("quick", "--tag", tag, tag).stderr, "warning"), false)
		check.Same(t, want.prompt().Content, tag)
	}
	check.Mentions(t, u.run("quick", "--tag", "bac", "-m", "x"), "exit 1", "several servers match")
}

func TestURLNeedsNoRegistry(t *testing.T) {
	u := newUser(t)
	c := u.start()
	address := fmt.Sprint("127.0.0.1:", c.info.Port)
	far := u.in("far").with("AIUI_CACHE=" + t.TempDir())

	check.Mentions(t, far.run("quick", "--url", "http://"+address+"/", "--meta", "run=12", "--meta", "query=a=b,c", "-m", "flag"), "exit 0")
	meta := c.prompt().Meta
	check.Same(t, []string{meta["run"], meta["query"]}, []string{"12", "a=b,c"})
	check.Mentions(t, far.with("AIUI_URL="+address+"\r").run("quick", "-m", "variable"), "exit 0")
	check.Same(t, c.prompt().Content, "variable")
	check.Mentions(t, u.with("AIUI_URL=ftp://unused").run("quick", "--dir", ".", "-m", "a flag wins"), "exit 0")
	check.Same(t, c.prompt().Content, "a flag wins")

	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("a stranger got a %s", r.Method)
		}
		fmt.Fprint(w, `{"ok":true}`)
	}))
	defer stranger.Close()
	check.Mentions(t, u.run("quick", "--url", stranger.URL, "-m", "x"), "exit 1", "not a channel server")
	for _, flags := range [][]string{
		{"--url", "ftp://" + address}, {"--url", address, "--tag", "x"},
		{"--meta", "bare"}, {"--meta", "kind=x"}, {"--meta", "a=1", "--meta", "a=2"}, {"--meta", "a=1", "--ws"},
	} {
		check.Mentions(t, u.run(append([]string{"quick", "-m", "x"}, flags...)...), "exit 2")
	}
}

func TestListFitsTheScreenAndShowsAUsableTag(t *testing.T) {
	u := newUser(t)
	c := u.in(strings.Repeat("deep/", 20) + "shop").start()
	table := u.run("list").stdout
	for line := range strings.Lines(table) {
		check.Same(t, utf8.RuneCountInString(strings.TrimSuffix(line, "\n")) <= 80, true)
	}
	check.Mentions(t, table, "deep/shop\n")
	tag := strings.Fields(strings.Split(table, "\n")[1])[0]
	check.Mentions(t, u.run("quick", "--tag", tag, "-m", "copied"), "exit 0")
	check.Same(t, c.prompt().Content, "copied")
}

func TestTwoServersOfOneSessionAreExplained(t *testing.T) {
	u := newUser(t)
	u.in("shop").start()
	u.in("blog").start()
	check.Same(t, strings.Contains(u.run("quick", "-m", "hi").stderr, "plugin"), false)
	u.start()
	u.start()
	check.Mentions(t, u.run("quick", "-m", "hi"), "exit 1", "several servers", "the plugin's and the project's", "init")
}
