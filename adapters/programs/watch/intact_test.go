package watch

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const (
	uuid1 = "0b8f6c1e-5a4d-4c3b-9e2f-7a6b5c4d3e2f"
	uuid2 = "DEADBEEF-AAAA-4C3B-9E2F-1111111111AA"
)

func numbered(format string, from, to int) string {
	var log strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&log, format, i)
	}
	return log.String()
}

func TestFoldingKeepsTheValuesThatDiffer(t *testing.T) {
	const order = "10:00:00 shop " + uuid1 + " charged order 10002345%02d twice\n"
	check.Same(t, collect("", numbered(order, 0, 3)+numbered(order, 0, 3), 99).text(),
		"[6 times] "+fmt.Sprintf(order, 0)+"[its repeats had: 1000234501, 1000234502]\n")
	check.Mentions(t, collect("", numbered(order, 0, 30), 99).text(), "[30 times] ", " 1000234520, and 9 more that are left out]\n")
	check.Same(t, collect("", "request "+uuid1+" took 5ms\nrequest "+uuid2+" took 0.2s\n", 99).text(),
		"[2 times] request "+uuid1+" took 5ms\n[its repeats had: "+uuid2+" 0.2s]\n")

	c := newCollector(matching(""))
	check.Must(io.WriteString(c, numbered(order, 0, 2)))
	failed := c.take()
	check.Must(io.WriteString(c, numbered(order, 1, 4)))
	c.putBack(failed, time.Now())
	check.Mentions(t, c.take().text(), "[5 times] ", "had: 1000234501, 1000234502, 1000234503]")
}

// offering returns a function that gives a watch some lines, and returns what it would then send.
func offering(again time.Duration) func(log string) string {
	c := newCollector(&Request{Again: again})
	return func(log string) string {
		check.Must(io.WriteString(c, log))
		return c.take().text()
	}
}

func TestAgainHoldsBackWhatWasSentInItsPeriod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		offer := offering(time.Hour)
		check.Same(t, offer("10:00:00 a\n"), "10:00:00 a\n")
		time.Sleep(59 * time.Minute)
		check.Same(t, offer("10:59:00 a\nb\n"), "b\n")
		time.Sleep(time.Minute)
		check.Same(t, offer("11:00:00 a\nb\n"), "11:00:00 a\n")
	})
}

func TestAgainLetsANewSubjectThroughButNoNewRequestOrTime(t *testing.T) {
	now := time.Now().Unix()
	isNew := func(format string, first, second any) bool {
		offer := offering(time.Hour)
		offer(fmt.Sprintf(format+"\n", first))
		return offer(fmt.Sprintf(format+"\n", second)) != ""
	}
	for format, want := range map[string]bool{
		"order %v failed": true, `{"order_id":"%v"}`: true, `{"id":"%v"}`: true, "GET /orders/%v": true, "no Order(%v)": true, "user id: %v": true, "cannot update %v": true,
		"request %v failed": false, "[%v] no cart": false, "ERROR [%v] no cart": false, `{"req":{"id":"%v"}}`: false, "traceId=%v": false, "X-Request-Id: %v": false,
	} {
		for _, ids := range [][2]string{{uuid1, uuid2}, {"4bf92f3577b34da6a3", "00f067aa0ba902b7ff"}, {"1000234567", "1999999999"}} {
			check.Same(t, fmt.Sprint(format, ids, isNew(format, ids[0], ids[1])), fmt.Sprint(format, ids, want))
		}
	}
	check.Same(t, []bool{
		isNew(`{"reqId":"%v","msg":"no cart"}`, "req-1a", "req-1b"), isNew("request_id=%v no cart", "V1StGXR8_Z5j", "Uakgb_J5m9g"),
		isNew(`{"time":%v}`, 1767323045678, 1767323046001), isNew("failed %v", now, now+1), isNew("GET /cart 500 in %vms", 12, 7.5),
	}, make([]bool, 5))
	check.Same(t, []bool{isNew("order %v", 17, 18), isNew("the request id %v", "is missing", "was refused")}, []bool{true, true})

	offer := offering(time.Hour)
	offer(numbered("order 10002345%02d\n", 0, 22))
	check.Same(t, offer(numbered("order 10002345%02d\n", 0, 22)), "order 1000234521\n") // it had only been counted
}

func TestAMatchIsSentWhereverItIsInItsLine(t *testing.T) {
	for _, pattern := range []string{"ERROR", `^\{.*"level":"ERR`, `"req".*ERROR`, "ERROR.*"} {
		for _, size := range []int{2000, 3 << 10, maxLineBytes - contextBytes - 20, maxLineBytes - 20, 70 << 10, 300 << 10} {
			line := `{"req":"` + strings.Repeat("é", size/2) + `","level":"ERROR","key":"plum-otter-4417","msg":"the cause","more":"` + strings.Repeat("y", size) + `"}`
			text := collect(pattern, line+"\nok\n", 5000).text()
			check.Mentions(t, text, `{"req":"é`, "é [… cut …] é", `"level":"ERROR","key":"•••","msg":"the cause"`)
			check.Same(t, len(text) < shownLineBytes+100 && strings.ToValidUTF8(text, "") == text, true)
		}
	}
	long := "a" + strings.Repeat("x", 300<<10) + "z\n"
	check.Same(t, collect("^x|x$", long, 5000).text(), "")
	check.Mentions(t, collect("z$", long, 5000).text(), "axx", "xxz\n")
}

func TestACarriageReturnHidesNoMatch(t *testing.T) {
	for log, want := range map[string]string{
		"ok\rERROR one\r  at f\rok\rERROR two\r":     "ERROR one\n  at f\nERROR two\n",
		"ok\nERROR one\r  at f\r50%\rok\n":           "ERROR one\n  at f\n",
		"ok\nERROR one\r\x1b[0m\nTypeError: x\r\r\n": "ERROR one\nTypeError: x\n",
	} {
		for _, size := range []int{1, 99} {
			check.Same(t, collect("ERROR", log, size).text(), want)
		}
	}
	check.Same(t, collect("", "get\n 10%\r 50%\r100%\r\ndone\r", 1).text(), "get\n100%\ndone\n")
	check.Same(t, offering(0)("one\rtwo\r"), "one\ntwo\n") // before any more comes
}

func TestAFullBatchDropsNearRepeatsFirst(t *testing.T) {
	var names strings.Builder
	for i := range 900 {
		fmt.Fprintf(&names, "WARN the login of %c%c%c was refused, and will be tried again shortly\n", 'g'+i%10, 'g'+i/10%10, 'g'+i/100)
	}
	const rare = "FATAL no route to the database\nWARN upstream gave 404\nWARN upstream gave 502\n"
	counting := numbered("WARN the lease of attempt_%[1]d was not renewed for %[1]d seconds\n", 0, 900)
	for flood, kept := range map[string]string{counting: rare, names.String(): "FATAL no route"} {
		half := strings.Index(flood[len(flood)/2:], "\n") + len(flood)/2 + 1
		full := collect("", flood[:half]+rare+flood[half:], 4096)
		text := full.text()
		lines := strings.Split(strings.TrimSpace(flood), "\n")
		check.Mentions(t, text, kept, lines[0], lines[899])
		accounted := strings.Count(text, "WARN") + strings.Count(text, "FATAL")
		for _, note := range regexp.MustCompile(`… (\d+) matching`).FindAllStringSubmatch(text, -1) {
			accounted += check.Must(strconv.Atoi(note[1]))
		}
		check.Same(t, []any{accounted, full.total, len(text) <= maxBatchBytes}, []any{903, int64(903), true})
	}
}
