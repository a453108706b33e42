//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func (u user) key(name string) string { return strings.TrimSpace(u.read(u.cache("keys/" + name))) }

func (c *channel) url() string { return fmt.Sprint("http://127.0.0.1:", c.info.Port) }

func permissions(path string) os.FileMode { return check.Must(os.Stat(path)).Mode().Perm() }

func TestTheCommandsFindTheKeyByThemselves(t *testing.T) {
	u := newUser(t)
	c := u.start("--private")
	for _, args := range [][]string{{"quick", "-m", "by HTTP"}, {"quick", "--ws", "-m", "by socket"}} {
		check.Mentions(t, u.run(args...), "exit 0")
		check.Same(t, c.prompt().Content, args[len(args)-1])
	}
	asking := u.background("quick", "--wait", "-m", "Ready?")
	c.submit(c.prompt().ID)
	c.hook("Stop", `"last_assistant_message":"Ready."`)
	check.Same(t, (<-asking).stdout, "Ready.\n")
	check.Mentions(t, u.run("list"), "idle")
	check.Mentions(t, u.run("history"), "by socket")
	check.Mentions(t, u.run("doctor"), ", private")

	c.stop()
	for _, name := range u.list(u.cache("logs")) {
		check.Same(t, strings.Contains(u.read(u.cache("logs/"+name)), u.key("send")), false)
	}
}

func TestWithAURLTheKeyComesFromTheEnvironment(t *testing.T) {
	u := newUser(t)
	c := u.start("--allow-host", "host.docker.internal")
	check.Mentions(t, u.run("quick", "--url", c.url(), "-m", "x"), "exit 1", "private", "AIUI_KEY")
	check.Mentions(t, u.with("AIUI_KEY=wrong").run("quick", "--url", c.url(), "-m", "x"), "exit 1", "AIUI_KEY")
	check.Mentions(t, u.with("AIUI_KEY="+u.key("send")+"\r\n").run("quick", "--url", c.url(), "-m", "from a container"), "exit 0")
	check.Same(t, c.prompt().Content, "from a container")
}

func TestKeysAreMadeOnFirstNeedAndReplacedOnceDeleted(t *testing.T) {
	u := newUser(t)
	u.start().stop()
	_, err := os.Stat(u.cache("keys"))
	check.Same(t, os.IsNotExist(err), true)

	old := u.start("--private", "--tag", "old")
	send, approve := u.key("send"), u.key("approve")
	check.Same(t, []os.FileMode{permissions(u.cache("keys")), permissions(u.cache("keys/send")), permissions(u.cache("keys/approve"))}, []os.FileMode{0o700, 0o600, 0o600})
	check.OK(t, os.Remove(u.cache("keys/send")))
	u.start("--approvals")
	check.Same(t, []bool{u.key("send") == send, u.key("approve") == approve}, []bool{false, true})
	check.Mentions(t, u.run("quick", "--tag", "old", "-m", "x"), "exit 1", "restart the server")
	check.Mentions(t, u.run("list"), "old")
	old.stop()
}

func TestAKeyThatOthersCanReadOrThatIsDamagedIsNotUsed(t *testing.T) {
	u := newUser(t)
	u.write(u.cache("keys/send"), strings.Repeat("k", 30))
	check.Mentions(t, u.run("serve", "--private"), "exit 1", "other users have access", u.cache("keys/send"))
	u.write(u.cache("keys/send"), "")
	check.OK(t, os.Chmod(u.cache("keys/send"), 0o600))
	check.Mentions(t, u.run("serve", "--private"), "exit 1", "does not hold a key")
}

func TestAnotherUserIsKeptOut(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can run a command as another user")
	}
	u := newUser(t)
	private, open := u.start("--private"), u.in("other").start()
	// The other user gets a copy of the program, and a way to the cache folder.
	public := check.Must(os.MkdirTemp("/tmp", "aiui-public"))
	t.Cleanup(func() { _ = os.RemoveAll(public) })
	program := filepath.Join(public, "aiui-claude-channel")
	check.OK(t, exec.Command("/bin/cp", binary, program).Run())
	for _, path := range []string{public, program, filepath.Dir(u.home), u.home, filepath.Dir(u.cache("")), u.cache("")} {
		check.OK(t, os.Chmod(path, 0o755))
	}
	asNobody := func(args ...string) string {
		command := exec.CommandContext(t.Context(), args[0], args[1:]...)
		command.Dir, command.Env = public, []string{"AIUI_CACHE=" + u.cache("")}
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		output, _ := command.CombinedOutput()
		return string(output)
	}
	check.Mentions(t, asNobody(program, "quick", "--url", open.url(), "-m", "stranger"), "another account", "--private")
	check.Mentions(t, asNobody(program, "quick", "--url", private.url(), "-m", "stranger"), "is private")
	check.Mentions(t, asNobody("/bin/cat", u.cache("keys/send")), "Permission denied")
	check.Mentions(t, u.run("quick", "-m", "owner"), "exit 0")
	check.Same(t, private.prompt().Content, "owner")
}

// redeem pairs a page as its script would, and returns the server's answer.
func (c *channel) redeem(link, origin string) string {
	code := regexp.MustCompile(`aiui-pair=(\w+)`).FindStringSubmatch(link)[1]
	request := check.Must(http.NewRequestWithContext(c.t.Context(), "POST", c.url()+"/pair", strings.NewReader(`{"code":"`+code+`"}`)))
	request.Header.Set("Origin", origin)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	check.OK(c.t, err)
	defer response.Body.Close()
	return string(check.Must(io.ReadAll(response.Body)))
}

func TestOpenHandsACodeOverInAFileOfTheOwners(t *testing.T) {
	u := newUser(t)
	for _, opener := range []string{"xdg-open", "open"} {
		u.install(opener, `echo "$1" >"$HOME/opened"`)
	}
	c := u.start("--approvals")
	got := u.run("open")
	check.Same(t, got.stdout, c.url()+"/\n")
	redirect, isFile := strings.CutPrefix(strings.TrimSpace(u.read(filepath.Join(u.home, "opened"))), "file://")
	check.Same(t, isFile && permissions(redirect) == 0o600, true)
	check.Mentions(t, u.read(redirect), "url="+c.url()+"/#aiui-pair=")
	check.Mentions(t, c.redeem(u.read(redirect), c.url()), `"approves":true`)
	// Only the console needs pairing here.
	check.Same(t, u.run("open", "--print", "localhost:5173").stdout, "http://localhost:5173/\n")
}

func TestOpenPrintsALinkForAPageOrAnAllowedHost(t *testing.T) {
	u := newUser(t)
	c := u.start("--allow-host", "laptop.test")
	link := u.run("open", "--print", "http://localhost:5173/shop?a=b#/cart").stdout
	check.Mentions(t, link, "http://localhost:5173/shop?a=b#/cart&aiui-pair=")
	check.Mentions(t, c.redeem(link, "http://localhost:5173"), `"approves":false`)
	check.Mentions(t, u.run("open", "--host", "laptop.test").stdout, "https://laptop.test/#aiui-pair=")
	check.Mentions(t, u.run("open", "--host", "phone.test"), "exit 1", "--allow-host")
	_, err := client.New(c.url()).History(t.Context(), 1, "")
	check.Mentions(t, err, "private")
}
