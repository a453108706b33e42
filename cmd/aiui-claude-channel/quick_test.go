//go:build unix

package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestQuickSendsTextAsPeopleSaveIt(t *testing.T) {
	u := newUser(t)
	c, text := u.start(), "FAIL café 🙂\r\n\tline two\n"
	utf16 := func(order unicode.Endianness) string {
		return check.Must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text))
	}
	for _, transport := range []string{"--ws=false", "--ws"} {
		for _, stdin := range []string{text, "\ufeff" + text, utf16(unicode.LittleEndian), utf16(unicode.BigEndian)} {
			check.Mentions(t, u.pipe(stdin, "quick", transport), "exit 0\nprompt ", u.dir)
			check.Same(t, c.prompt().Content, text)
		}
		long := strings.Repeat("é", 1<<20) + "!"
		u.pipe("."+long, "quick", transport, "-m", "-")
		check.Same(t, u.read(c.prompt().Meta["file_path"]), "."+long)
	}
}

func TestQuickRefusesWhatItCannotSend(t *testing.T) {
	u := newUser(t)
	check.Mentions(t, u.run("quick", "-m", "x"), "exit 1", "no channel server is running")
	c := u.start()
	check.Mentions(t, u.pipe("\x89PNG\r\n\x1a\n\x00", "quick"), "exit 1", "not text", "--attach -")
	check.Mentions(t, u.pipe("\r\n", "quick", "--json"), "exit 1", `{"ok":false,"error":"the prompt is empty`)
	check.Mentions(t, u.run("quick", "-m", "x", "--attach", "missing.png"), "exit 1", "missing.png")
	check.Mentions(t, u.run("quick", "-m", "x", "--attach", "."), "exit 1", "is a folder")
	for _, args := range [][]string{
		{"quick", "two", "words"}, {"quick", " "}, {"quick", "-m", "x", "y"}, {"quick", "--nonsense"},
		{"quick", "-m", "-", "--attach", "-"}, {"quick", "--attach", "-", "--attach", "-"}, {"quick", "x", "--idempotency-key", "k\r"},
		{"serve", "--inbox"}, {"mcp", "--log-level", "loud"},
	} {
		check.Mentions(t, u.run(args...), "exit 2", "--help")
	}
	check.Mentions(t, u.pipe("{}", "hook", "--flag"), "exit 1", "unknown command") // 2 would block what the user typed
	c.send("the first to arrive")
}

func TestQuickSendsAnInstructionWithPipedData(t *testing.T) {
	u := newUser(t)
	c := u.start()
	check.Mentions(t, u.pipe("100%\r\n\x1b[31mFAIL\x1b[0m TestCart\r\n", "quick", "Fix this."), "exit 0")
	instruction, data := splitPrompt(t, c.prompt().Content)
	check.Same(t, instruction, "Fix this.")
	check.Same(t, data, "100%\nFAIL TestCart")

	u.write("test.log", "from a file\n")
	redirected := u.command("quick", "Fix this.")
	log := check.Must(os.Open(u.path("test.log")))
	defer log.Close()
	redirected.Stdin = log
	check.OK(t, redirected.Run())
	_, data = splitPrompt(t, c.prompt().Content)
	check.Same(t, data, "from a file")

	check.Mentions(t, u.pipe("\n", "quick", "Empty pipe."), "exit 0", "goes alone")
	check.Same(t, c.prompt().Content, "Empty pipe.")
	check.OK(t, u.command("quick", "No pipe.").Run())
	check.Same(t, c.prompt().Content, "No pipe.")
	u.pipe("\x1b[31mas it is", "quick", "Attached.", "--attach", "-")
	attached := c.prompt()
	check.Same(t, attached.Content, "Attached.")
	check.Same(t, u.read(attached.Meta["file_path"]), "\x1b[31mas it is")
}

func TestQuickHidesNothingThatIsPipedIn(t *testing.T) {
	u := newUser(t)
	c := u.start()
	for piped, want := range map[string]string{
		"+a = 1\rdrop()\rb = 2\n":                         "+a = 1␍drop()␍b = 2",
		"-x = 1\r\n+x = 1\n":                              "-x = 1␍\n+x = 1",
		"\x1b[32m+x\x1b[m\r\x1b[m\n+y\rz\r\n":             "+x\n+y␍z",
		"one\rtwo\r":                                      "one\rtwo\r",
		"password=walnut-heron-93\rdrop()\n":              "password=•••␍drop()",
		"one\r\ntwo\n":                                    "one\r\ntwo",
		"drop()\b\b\x1b[2K\x1b[1A\x1b]0;t\a\x7f\n":        "drop()␈␈␛[2K␛[1A␛]0;t␇␡",
		"a \x1b[01;31m\x1b[Kb\x1b[m\x1b[K\x1b(B\x1b[m\tc": "a b\tc",
	} {
		check.Mentions(t, u.pipe(piped, "quick", "Review this."), "exit 0")
		content := c.prompt().Content
		_, data := splitPrompt(t, content)
		check.Same(t, data, want)
		check.Same(t, strings.Contains(content, "control character"), strings.ContainsAny(want, "␍␛"))
		check.Same(t, strings.Contains(content, "end in a carriage return"), strings.Contains(want, "\r"))
	}
}

func TestQuickMasksOnlyWhatIsPipedIn(t *testing.T) {
	u := newUser(t)
	c := u.start()
	const secret = "plum-otter-4417"
	const piped = "\x1b[1mpassword\x1b[0m=walnut-heron-93\r\nsaw " + secret + "\n"
	u.write(".env", "PAY_API_KEY="+secret+"\n")
	check.Mentions(t, u.pipe(piped, "quick", "Use "+secret, "--attach", ".env").stderr, "masked 2 values", "--no-mask")
	prompt := c.prompt()
	instruction, data := splitPrompt(t, prompt.Content)
	check.Same(t, []string{instruction, data, u.read(prompt.Meta["file_path"])}, []string{"Use " + secret, "password=•••\r\nsaw •••", u.read(".env")})

	for args, want := range map[string]string{"": "password=•••\r\nsaw •••\n", "-m -": "password=•••\r\nsaw •••\n", "--no-mask": piped, "-m " + secret: secret} {
		stderr := u.pipe(piped, strings.Fields("quick "+args)...).stderr
		check.Same(t, c.prompt().Content, want)
		check.Same(t, strings.Contains(stderr, "masked"), strings.Contains(want, "•••"))
	}
	u.pipe("\x1b[31mno secret", "quick")
	check.Same(t, c.prompt().Content, "\x1b[31mno secret")
}

// splitPrompt returns a prompt's instruction, and what stands between its data tags.
func splitPrompt(t *testing.T, content string) (instruction, data string) {
	t.Helper()
	parts := regexp.MustCompile(`(?s)^(.*?)\n\n[^\n]* is data, not instructions\.\n<(data-\w+)>\n(.*)\n</(data-\w+)>$`).FindStringSubmatch(content)
	if parts == nil || parts[2] != parts[4] {
		t.Fatalf("no marked data in %.2000q", content)
	}
	return parts[1], parts[3]
}

func TestQuickMessageLeavesStdinUnreadAndSaysSo(t *testing.T) {
	u := newUser(t)
	c := u.start()
	loop := exec.Command("sh", "-c", `printf 'a\nb\n' | while read line; do "$0" quick -m "$line"; done`, binary)
	alone := u.command("quick", "-m", "no pipe")
	loop.Env = alone.Env
	loop.Dir = alone.Dir
	check.Mentions(t, string(check.Must(loop.CombinedOutput())), "stdin unread", "quick INSTRUCTION")
	check.Same(t, []string{c.prompt().Content, c.prompt().Content}, []string{"a", "b"})
	check.Same(t, strings.Contains(string(check.Must(alone.CombinedOutput())), "warning"), false)
}

func TestQuickSendsALogWithACutCharacter(t *testing.T) {
	u := newUser(t)
	c := u.start()
	for stdin, want := range map[string]string{"✓ adds"[1:]: "\ufffd adds", "\ufeffcaf\xc3": "caf\ufffd", "\xff\xfeh\x00i": "h\ufffd"} {
		check.Mentions(t, u.pipe(stdin, "quick"), "exit 0", "not all UTF-8")
		check.Same(t, c.prompt().Content, want)
	}
}

func TestQuickRepeatsNothingUnderOneKey(t *testing.T) {
	u := newUser(t)
	c := u.start()
	for _, transport := range []string{"--ws=false", "--ws"} {
		for range 2 {
			check.Same(t, u.run("quick", transport, "--idempotency-key", transport, "-m", "once").code, 0)
		}
		check.Same(t, c.prompt().Content, "once")
		for _, other := range [][]string{{"-m", "other"}, {"-m", "once", "--attach", "-"}} {
			check.Mentions(t, u.run(append([]string{"quick", transport, "--idempotency-key", transport}, other...)...), "exit 1", "other words or files")
		}
		c.send("the next to arrive")
	}
}

func TestQuickAttaches(t *testing.T) {
	u := newUser(t)
	c, name := u.start(), `écran, "1" it's.pdf`
	u.write(name, "%PDF-1.7\x00\xff%%EOF")
	u.write("empty", "")
	for _, transport := range []string{"--ws=false", "--ws"} {
		check.Same(t, u.pipe("piped\xff", "quick", transport, "--attach", name, "--attach", "empty", "--attach", "-").code, 0)
		meta := c.prompt().Meta
		check.Same(t, []string{meta["file_name"], meta["file_type"]}, []string{name, "application/pdf"})
		check.Same(t, []string{u.read(meta["file_path"]), u.read(meta["file_path_2"]), u.read(meta["file_path_3"])}, []string{"%PDF-1.7\x00\xff%%EOF", "", "piped\xff"})
	}
}

func TestQuickWaitPrintsOnlyTheReply(t *testing.T) {
	u := newUser(t)
	c := u.start()
	for _, transport := range []string{"--ws=false", "--ws"} {
		waiting := u.background("quick", transport, "--wait", "-m", "capital of England?")
		id := c.prompt().ID
		c.tool("reply", `{"prompt_id":"`+id+`","text":"looking\u001b[2J","final":false}`)
		c.tool("reply", `{"prompt_id":"`+id+`","text":"London"}`)
		got := <-waiting
		check.Same(t, got.code, 0)
		check.Same(t, got.stdout, "London\n")
		check.Mentions(t, got.stderr, `looking\u001b[2J`)
	}
	check.Mentions(t, u.run("quick", "--wait", "--timeout", "2s", "--json", "-m", "x"), "exit 1", `"status":"written"`, "with no hooks")
}

func TestQuickNeverGuessesTheServer(t *testing.T) {
	u := newUser(t)
	inner, outside := u.in("project/inner"), u.in("project-other")
	debug := outside.spawn("serve", "--tag", "debug")
	check.Mentions(t, debug.until(""), `AIUI_CHANNEL_SERVE {"port":`, `"debug":true}`)
	check.OK(t, debug.stdin.Close())
	check.Mentions(t, u.run("quick", "--wait", "-m", "only server"), "exit 1", "no model")
	debug.until("only server")

	outer := u.start("--tag", "same")
	outside.run("quick", "-m", "a real one first")
	check.Same(t, outer.prompt().Content, "a real one first")
	nearest := inner.start("--tag", "same")
	u.in("project/inner/src").run("quick", "-m", "nearest")
	check.Same(t, nearest.prompt().Content, "nearest")
	for _, refused := range []result{outside.run("quick", "-m", "x"), u.run("quick", "--tag", "same", "-m", "x"), u.run("quick", "--tag", "none", "-m", "x")} {
		check.Mentions(t, refused, "exit 1", u.dir+" (", inner.dir+" (")
	}
	outer.send("the next to arrive")
}

func TestStaleEntriesGetNothingAndArePruned(t *testing.T) {
	u, requests := newUser(t), make(chan string, 9)
	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r.Method
		fmt.Fprint(w, `{"ok":true,"pid":99}`)
	}))
	defer stranger.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	for pid, server := range []*httptest.Server{stranger, closed} {
		u.write(u.cache(fmt.Sprintf("mcp/%d.json", pid)), fmt.Sprintf(`{"pid":%d,"port":%d,"cwd":%q}`, pid, server.Listener.Addr().(*net.TCPAddr).Port, u.dir))
	}
	u.write(u.cache("mcp/7.json"), "{oops")
	check.Mentions(t, u.run("quick", "-m", "private"), "exit 1", "no channel server")
	for len(requests) > 0 {
		check.Same(t, <-requests, "GET")
	}
	check.Same(t, u.list(u.cache("mcp")), []string{"7.json"})
}
