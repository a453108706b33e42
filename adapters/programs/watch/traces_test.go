package watch

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// sample returns a log from testdata, and the lines from the one that has first to the one that has last, as they are sent.
func sample(name, first, last string) (log, trace string) {
	log = strings.ReplaceAll(string(check.Must(os.ReadFile("testdata/"+name+".log"))), "\r\n", "\n")
	above, _, _ := strings.Cut(log, first)
	start := strings.LastIndexByte(above, '\n') + 1
	end := start + strings.Index(log[start:], last)
	end += strings.IndexByte(log[end:], '\n') + 1
	return log, regexp.MustCompile(`(?m)\s+$`).ReplaceAllString(strings.TrimSpace(log[start:end]), "") + "\n"
}

// labelled puts a label before each line, and another program's lines between them. A %d in a label counts the lines.
func labelled(text, label, otherLabel string) string {
	var log strings.Builder
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		timed := strings.NewReplacer("%d", fmt.Sprint(10+i%50))
		log.WriteString(timed.Replace(label) + line + "\n")
		if otherLabel != "" {
			log.WriteString(timed.Replace(otherLabel) + []string{"GET /other 200", "    an indented detail"}[i%2] + "\n")
		}
	}
	return log.String()
}

func TestRealTracesStayWholeBehindAnyLabel(t *testing.T) {
	for _, each := range []struct{ name, match, first, last string }{
		{"rust-backtrace", "panicked", "thread", "note: "},
		{"rust-backtrace", "out of bounds", "thread", "note: "},
		{"rust-assert", "panicked", "thread", "note: "},
		{"rust-compile", "E0308]", "E0308", "^^^^^ ------"},
		{"rust-compile", "E0382]", "E0382", "++++"},
		{"php", "Fatal", "PHP Fatal", "thrown in"},
		{"monolog", "ERROR", "local.ERROR", `"}`},
		{"rails", "NoMethodError", "NoMethodError", "`show'"},
		{"rails", "Template::Error", "Template::Error", "`page'"},
		{"rails", "Completed 500.*2ms", "Completed 500", "`show'"},
		{"elixir", "FunctionClauseError", "** (", "require_file"},
		{"elixir-genserver", `\[error]`, "[error]", "ParallelChecker"},
		{"dotnet", "Unhandled", "Unhandled", "<Main>(String"},
		{"aspnet", "fail: ", "fail: ", "MiddlewareImpl.Invoke"},
	} {
		t.Run(each.name+" "+each.match, func(t *testing.T) {
			log, trace := sample(each.name, each.first, each.last)
			log = "GET /cart 200\n" + log + "GET /cart 200\n    an indented detail\n"
			check.Same(t, collect(each.match, log, 99).text(), trace)
			check.Same(t, collect(each.match, log+log, 99).text(), "[2 times] "+trace)

			for _, label := range []string{
				"web:dev: ", "@shop/web:test:unit: ", "apps/web dev: ", "web dev: ", "10:31:%d web.1  | ", "web-1  | ",
				"web-1  | 2026-03-04T10:31:%d.123456789Z ", "[web] ", "[web]: ", "[web  ] ",
			} {
				got := collect(each.match, labelled(log, label, strings.ReplaceAll(label, "web", "api")), 99).text()
				unlabel := regexp.MustCompile(`(?m)^` + strings.ReplaceAll(regexp.QuoteMeta(label), "%d", `\d\d`))
				check.Same(t, label+unlabel.ReplaceAllString(got, ""), label+trace)
			}
			for _, label := range []string{"2026-03-04T10:31:07.123456789Z ", "web-1  | [web] "} {
				got := collect(each.match, labelled(trace+"GET /cart 200", label, ""), 99).text()
				check.Same(t, got, labelled(trace, label, ""))
			}
		})
	}
}

func TestRealRunnersLogs(t *testing.T) {
	for _, name := range []string{"turbo", "pnpm", "foreman"} {
		_, mixed := sample(name, "TypeError", "Module._compile")
		want := regexp.MustCompile(`(?m)^.*(GET|detail).*\n`).ReplaceAllString(mixed, "")
		log, _ := sample(name, "TypeError", "TypeError")
		check.Same(t, strings.Count(want, "\n"), 4)
		check.Same(t, collect("TypeError", log, 99).text(), want)
	}
}

func TestTracesThatCrossKeepTheirOrder(t *testing.T) {
	const log = "a | ERROR one\nb | ERROR two\na |   at f\nb |   at g\nb | ERROR three\nb | fine\na |   at h\n"
	check.Same(t, collect("ERROR", log, 99).text(), "a | ERROR one\na |   at f\na |   at h\nb | ERROR two\nb |   at g\nb | ERROR three\n")
}

func TestWhatOnlyLooksLikeALabel(t *testing.T) {
	for log, want := range map[string]string{
		"[ERROR] failed\n** (exit) gone\n    a.ex:1\n[INFO] fine\n    a detail\n": "[ERROR] failed\n** (exit) gone\n    a.ex:1\n",
		"fine\n[ERROR]\n  no cart\n":                "[ERROR]\n  no cart\n",
		"ERROR failed\n[INFO] fine\n    a detail\n": "ERROR failed\n",
		"a | 2026-03-04T10:31:07.123456Z ERROR failed\na | 2026-03-04T10:31:07.123457Z  INFO fine\n": "a | 2026-03-04T10:31:07.123456Z ERROR failed\n",
	} {
		check.Same(t, collect("ERROR", log, 99).text(), want)
	}
	var log strings.Builder
	for i := range 3 * maxOpenEvents {
		fmt.Fprintf(&log, "[request-%d] ERROR\n", i)
	}
	check.Same(t, collect("ERROR", log.String(), 99).text(), log.String())
}

func TestBeforeAddsWhatLedUpToAMatchOnce(t *testing.T) {
	request := matching("Error")
	request.Before = 2
	const log = "one\ntwo\nthree plum-otter-4417\nError: a\n  at f\nError: b\nfour\nError: a\n  at f\n" +
		"five\nTraceback (most recent call last):\n  File\nKeyError: 1\n"
	check.Same(t, collectFor(request, log, 99).text(), "[before] two\n[before] three •••\n[2 times] Error: a\n  at f\nError: b\n"+
		"[before] five\nTraceback (most recent call last):\n  File\nKeyError: 1\n")

	request.Before = MaxBefore
	long := strings.Repeat("x", 2*shownLineBytes) + "\n"
	largest := collectFor(request, strings.Repeat(long, 99)+"Error\n"+strings.Repeat(" "+long, 99), 4096)
	check.Mentions(t, largest.text(), "[before] xxx")
	check.Same(t, largest.bytes <= maxBatchBytes/2, true)
}

func TestSecretsAreMaskedBeforeALineIsCutOrPicked(t *testing.T) {
	padding := "ERROR" + strings.Repeat(" ", shownLineBytes-len("ERRORplum-otter"))
	check.Same(t, collect("ERROR", padding+"plum-otter-4417\n", 99).text(), padding+"•••\n")

	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("bm90", 16) + "\n-----END PRIVATE KEY-----\nERROR bad key\n"
	request := matching("ERROR")
	request.Before = 2
	check.Same(t, collectFor(request, key, 99).text(), "[before] •••\n[before] -----END PRIVATE KEY-----\nERROR bad key\n")
	check.Same(t, collectFor(&Request{}, key, 99).text(), key)
}
