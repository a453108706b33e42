package watch

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// collect returns the batch that an input makes, which is written in pieces of a size.
func collect(match, input string, size int) *batch { return collectFor(matching(match), input, size) }

func matching(pattern string) *Request {
	return &Request{Match: regexp.MustCompile(pattern), Masker: mask.New([]string{"PAY_API_KEY=plum-otter-4417", "DB_PASSWORD=tea & two"})}
}

func collectFor(request *Request, input string, size int) *batch {
	c := newCollector(request)
	for len(input) > 0 {
		end := min(size, len(input))
		check.Must(c.Write([]byte(input[:end])))
		input = input[end:]
	}
	c.end()
	return c.take()
}

func TestAStackTraceGoesWithItsLine(t *testing.T) {
	const python = `Traceback (most recent call last):
  File "shop.py", line 3, in total
    carts['x']
KeyError: 'x'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "shop.py", line 5, in <module>
ValueError: no cart
`
	for name, each := range map[string]struct{ match, trace string }{
		"Go": {"^panic", `panic: runtime error: invalid memory address or nil pointer dereference
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x47a780]

goroutine 18 [running]:
main.(*Cart).Total(0x0?, {0x0?, 0x0?, 0x0?})
	/shop/cart.go:3
created by main.main in goroutine 1
	/shop/main.go:4 +0x1a
`},
		"zap":                     {"ERROR", "ERROR\tno cart\nexample.com/shop.(*Cart).Total\n\t/shop/cart.go:3\nruntime.main\n\t/go/proc.go:283\n"},
		"Python's logging":        {"ERROR", "ERROR:root:checkout failed\n" + python},
		"Python, by its last row": {"ValueError", python},
		"Java": {"ERROR", `ERROR checkout failed
java.lang.IllegalStateException: no cart
	at Shop.main(Shop.java:1)
Caused by: java.lang.NullPointerException: "cart" is null
	... 8 more
`},
		"Node": {"Error", `Error: ENOENT: no such file or directory, open 'cart'
    at Object.openSync (node:fs:573:18)
    at total (cart.js:5:3) {
  code: 'ENOENT'
}
`},
		"Docker Compose": {"ERROR", "web-1  | ERROR failed\nweb-1  | TypeError: no cart\nweb-1  |     at total (cart.js:5:3)\n"},
		"concurrently":   {"Error", "[api] TypeError: no cart\n[api]     at total (cart.js:5:3)\n"},
	} {
		t.Run(name, func(t *testing.T) {
			const other = "GET /cart 200\n    an indented detail\n"
			log := other + each.trace + other + each.trace + each.trace + other
			want := "[3 times] " + strings.ReplaceAll(each.trace, "\n\n", "\n")
			check.Same(t, collect(each.match, log, len(log)).text(), want)

			windows := strings.ReplaceAll(log, "\n", "\r\n")
			utf16 := check.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows))
			for _, saved := range []string{windows, "\ufeff" + log, utf16} {
				check.Same(t, collect(each.match, saved, 1).text(), want)
			}
		})
	}
}

func TestRepeatsFoldDespiteTheirTimes(t *testing.T) {
	for _, pair := range [][2]string{
		{"2026-01-02T03:04:05.678Z no cart", "2026-01-02T03:14:06.9Z no cart"},
		{"2026-01-02 03:04:05,678 no cart", "2026-01-02 03:04:06,001 no cart"},
		{"9:59:59 AM [vite] no cart", "10:00:01 AM [vite] no cart"},
		{"[02/Jan/2026:03:04:05 +0000] 500", "[02/Jan/2026:03:05:06 +0000] 500"},
		{`{"time":1767323045678,"ts":1767323045.678}`, `{"time":1767323046001,"ts":1767323046.1}`},
		{"2026-01-02 23:59:59 no cart", "2026-01-03 00:00:01 no cart"},
		{"at 1767323045678901234", "at 1767323045678909999"},
		{"thread 'main' (19532) panicked at a.rs:6:9:\nno cart", "thread 'main' (207) panicked at a.rs:6:9:\nno cart"},
		{"http: panic serving [::1]:50211: x\ngoroutine 7 [running]:\nmain.f(0xc000012345)", "http: panic serving [::1]:50388: x\ngoroutine 41 [running]:\nmain.f(0xc0000a8000)"},
	} {
		check.Same(t, collect("", pair[0]+"\n"+pair[1], 99).text(), "[2 times] "+pair[0]+"\n")
	}
	const distinct = "status 404\nstatus 500\nat cart.js:5:12\nat cart.js:6:12\ndial 127.0.0.1:5432: refused\ndial 127.0.0.1:6379: refused\ncode 0xc0000005\ncode 0xc0000135\n" +
		"0b8f6c1e5a4d4c3b gave 502\n7a6b5c4d3e2f0b8f gave 404\norder 0b8f6c1e5a4d4c3\norder 7a6b5c4d3e2f0b8\n"
	check.Same(t, collect("", distinct, 99).text(), distinct)
}

func TestColoursAndRedrawsDoNotHideAMatch(t *testing.T) {
	bar := strings.Repeat("\rbuilding 50%", maxLineBytes)
	check.Same(t, collect("^ERROR x$", bar+"\r\x1b[31mERROR\x1b[0m x\r\n", 4096).text(), "ERROR x\n")
}

func TestAFullBatchKeepsItsEndsAndCountsTheRest(t *testing.T) {
	var log strings.Builder
	for i := range 10000 {
		fmt.Fprintf(&log, "error %d\n", i)
	}
	full := collect("", log.String(), 4096)
	text := full.text()
	kept := int64(strings.Count(text, "error "))
	check.Mentions(t, text, "error 0\n", "error 9999\n", "[… "+matches(10000-kept)+" dropped here, similar")
	check.Same(t, len(text) <= maxBatchBytes, true)
	check.Same(t, full.total, 10000)
}

func TestALongLineOrTraceIsCutAndSaysSo(t *testing.T) {
	text := collect("", "x"+strings.Repeat("é", maxLineBytes)+"\n"+strings.Repeat("\tat again\n", 10000)+"Caused by: the root\n", 4096).text()
	check.Mentions(t, text, "é [… cut]\n", "lines are left out …]", "Caused by: the root")
	check.Same(t, len(text) <= maxBatchBytes/2, true)
}

func TestNothingIsLostAroundASend(t *testing.T) {
	c := newCollector(matching("ERROR"))
	check.Must(io.WriteString(c, "ERROR a\nERROR b\n"))
	failed := c.take()
	check.Must(io.WriteString(c, "  at late\nERROR a\nERROR c\n"))
	c.putBack(failed, time.Now())
	check.Same(t, c.take().text(), "[2 times] ERROR a\nERROR b\n[… the rest of a trace from the previous prompt:]\n  at late\nERROR c\n")
}

func TestWhenABatchIsDue(t *testing.T) {
	const s = time.Second
	for name, each := range map[string]struct{ earliest, latest, notBefore, want time.Duration }{
		"once it is quiet":       {0, 0, 0, 200 * s},
		"though it is not quiet": {-2900 * s, 0, 0, 100 * s},
		"not soon after another": {-500 * s, -500 * s, 1000 * s, 1000 * s},
	} {
		now := time.Now()
		collected := &collector{earliest: now.Add(each.earliest), latest: now.Add(each.latest)}
		next := sender{Request: &Request{Quiet: 200 * s, Every: 3000 * s}, collected: collected, notBefore: now.Add(each.notBefore)}
		wait, _ := next.untilDue()
		t.Run(name, func(t *testing.T) { check.Same(t, wait.Round(100*s), each.want) })
	}
}

// generatedLog is an endless reader of numbered copies of a template.
type generatedLog struct {
	template string
	count    int
	buffer   bytes.Buffer
}

func (g *generatedLog) Read(into []byte) (int, error) {
	for g.buffer.Len() < len(into) {
		g.count++
		fmt.Fprintf(&g.buffer, g.template, g.count)
	}
	return g.buffer.Read(into)
}

// BenchmarkGigabyte copies 1 GiB while nothing is sent, and reports the most that the heap has taken from the system.
func BenchmarkGigabyte(b *testing.B) {
	const distinct = "2026-01-02T03:04:05.678Z \x1b[31mERROR\x1b[0m order %d has no cart\n    at total (cart.js:5:12)\n"
	for _, each := range []struct {
		name, template string
		request        *Request
	}{
		{"distinct errors", distinct, matching("ERROR")},
		{"distinct errors unmasked", distinct, &Request{Match: regexp.MustCompile("ERROR")}},
		{"errors that name keys", "ERROR cache key user:%d not found, key=cart:7 session=42 GET http://localhost/auth/login\n", matching("ERROR")},
		{"one line", "ERROR %d " + strings.Repeat("x", 1000), matching("ERROR")},
	} {
		b.Run(each.name, func(b *testing.B) {
			const size = 1 << 30
			b.SetBytes(size)
			for b.Loop() {
				input := io.LimitReader(&generatedLog{template: each.template}, size)
				check.OK(b, copyAndCollect(io.Discard, input, newCollector(each.request)))
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapSys)/(1<<20), "heap-MiB")
		})
	}
}

// FuzzLines holds that a batch is bounded, is clean text, and does not depend on how the pipe cut the log up.
func FuzzLines(f *testing.F) {
	f.Add("web-1  | ERROR 12:00:01.5 0xc000123456\r\nweb-1  |   at f (a.js:1)\n\x1b[31mTypeError: é\x1b[0m\n", uint8(3), uint8(1))
	f.Add("Traceback (most recent call last):\n  File\nKeyError: 1\ngoroutine 1 [running]:\nmain.f(0x0)\n", uint8(0), uint8(200))
	f.Add("\xff\xfeE\x00\n\x00", uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, log string, pieceBytes, repeats uint8) {
		log = strings.Repeat(log, 1+int(repeats))
		log = log[:min(len(log), maxLineBytes)]
		whole := collect("E", log, len(log))
		text := whole.text()
		check.Same(t, collect("E", log, 1+int(pieceBytes)).text(), text)
		if whole.bytes > maxBatchBytes || !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r\x00") {
			t.Fatalf("a batch of %d bytes: %q", whole.bytes, text)
		}
	})
}
